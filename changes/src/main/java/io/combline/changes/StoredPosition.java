package io.combline.changes;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.combline.core.ComblineException;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.Optional;

/**
 * Keeps the position of a target that has no place of its own for it. Each save creates the next
 * numbered file, so of two processes that have loaded one position only one can move it.
 *
 * @param <T> a record that JSON can hold
 */
public final class StoredPosition<T> {
  private static final JsonMapper MAPPER = new JsonMapper();
  private static final String MEMBER = "position";

  private final SourceFolder folder;
  private final String target;
  private final Class<T> type;

  /** The number of the file that was last loaded or saved. */
  private long number;

  StoredPosition(SourceFolder folder, String target, Class<T> type) {
    this.folder = folder;
    this.target = target;
    this.type = type;
  }

  /** Returns the position that the next save replaces, or nothing if it is missing or damaged. */
  public Optional<T> load() {
    number = newest(numbers());
    Optional<T> position = read(number);
    if (position.isEmpty() && newest(numbers()) != number) {
      throw overtaken();
    }
    return position;
  }

  /** Works like {@link #load}, but from any thread, and has no bearing on the next save. */
  public Optional<T> peek() {
    return read(newest(numbers()));
  }

  /** Whether no other process has saved a position since this one's last load or save. */
  public boolean isUnchanged() {
    return newest(numbers()) == number;
  }

  /** Throws if another process has saved a position since this one's last load. */
  public void save(T position) {
    long next = number + 1;
    byte[] bytes = Document.write(Document.object().set(MEMBER, MAPPER.valueToTree(position)));
    boolean created = folder.putIfAbsent(path(next), bytes);
    // The number may have been free only because the other process has deleted its older files.
    List<Long> all = numbers();
    if (!created || newest(all) != next) {
      throw overtaken();
    }
    number = next;
    all.stream().filter(older -> older < next).forEach(older -> folder.delete(path(older)));
  }

  public ComblineException overtaken() {
    return ComblineException.outside("Another process has sent a batch to " + target + ".", null);
  }

  private Optional<T> read(long wanted) {
    return folder.document(
        path(wanted), json -> MAPPER.convertValue(json.get(MEMBER).node(), type));
  }

  private List<Long> numbers() {
    return folder.numbered(parent());
  }

  private static long newest(List<Long> ascending) {
    return ascending.isEmpty() ? 0 : ascending.get(ascending.size() - 1);
  }

  private String parent() {
    return MarkFiles.folderOf(target) + "/position";
  }

  private String path(long file) {
    return parent() + "/" + file + ".json";
  }
}
