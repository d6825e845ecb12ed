package io.combline.hdfs.data;

import io.combline.core.ComblineException;
import io.combline.core.model.DataFile;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.control.FaultFiles;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.CorruptBlockException;
import io.combline.hdfs.io.SeekableInput;
import io.combline.hdfs.io.SourceFolder;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens committed files. By default, no byte of one is passed on until all have been checked. */
public final class DataFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DataFiles.class);

  /** Reads an intact file from its start. */
  public interface Reader {
    void read(SeekableInput in) throws IOException;
  }

  private final SourceFolder folder;
  private final boolean checksFirst;

  public DataFiles(SourceFolder folder) {
    this(folder, true);
  }

  private DataFiles(SourceFolder folder, boolean checksFirst) {
    this.folder = folder;
    this.checksFirst = checksFirst;
  }

  /**
   * Returns an instance that reads each file only once, and so learns of damage only after its
   * reader has had the bytes. The caller must then discard what it has made of them.
   */
  public static DataFiles checkedAfterwards(SourceFolder folder) {
    return new DataFiles(folder, false);
  }

  /**
   * Checks a file, and then passes it to the reader.
   *
   * @throws DamagedFileException if the file is not as it was committed
   */
  public void read(Folder place, DataFile file, Reader reader) {
    Optional<String> damage = readIfIntact(place, file, reader);
    if (damage.isPresent()) {
      report(place, damage.get());
      throw new DamagedFileException(damage.get());
    }
  }

  public boolean isIntact(Folder place, DataFile file) {
    return readIfIntact(place, file, in -> {}).isEmpty();
  }

  /**
   * Reads a staging file that clean-up may have deleted. If it is gone or damaged, this reports
   * that to the owner and returns false.
   */
  public boolean readIfKept(Manifest.StagedFile staged, Reader reader) {
    DataFile file = staged.file();
    if (file == null) {
      // A manifest of format 1 has no checksum to compare the file with.
      return folder
          .readIfExists(
              staged.path(),
              in -> {
                reader.read(in);
                return true;
              })
          .isPresent();
    }
    Optional<String> damage = readIfIntact(staged.segment(), file, reader);
    damage.ifPresent(cause -> report(staged.segment(), cause));
    return damage.isEmpty();
  }

  /** Returns what is wrong with the file, if anything is. */
  private Optional<String> readIfIntact(Folder place, DataFile file, Reader reader) {
    return folder
        .readIfExists(
            place.path() + "/" + file.name(),
            stored -> {
              try {
                SeekableInput in = stored.inMemoryIfSmall(file.bytes());
                return checksFirst
                    ? checkAndRead(in, file, reader)
                    : readAndCheck(in, file, reader);
              } catch (CorruptBlockException e) {
                return Optional.of("is altered");
              }
            })
        .orElse(Optional.of("is lost"))
        .map(what -> phrase(place, file.name(), what));
  }

  private static Optional<String> checkAndRead(SeekableInput in, DataFile file, Reader reader)
      throws IOException {
    Optional<String> damage = damage(new ChecksummedInput(in), file);
    if (damage.isEmpty()) {
      in.seek(0);
      reader.read(in);
    }
    return damage;
  }

  private static Optional<String> readAndCheck(SeekableInput in, DataFile file, Reader reader)
      throws IOException {
    ChecksummedInput summing = new ChecksummedInput(in);
    try {
      reader.read(summing);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // A damaged file can make its reader fail in any way.
      Optional<String> damage = damage(summing, file);
      if (damage.isEmpty()) {
        throw e;
      }
      return damage;
    }
    return damage(summing, file);
  }

  private static Optional<String> damage(ChecksummedInput in, DataFile file) throws IOException {
    DataFile found = in.describe(file.name(), file.rows());
    if (found.equals(file)) {
      return Optional.empty();
    }
    return Optional.of(
        found.bytes() == file.bytes() ? "is altered" : wrongLength(found.bytes(), file));
  }

  public static String wrongLength(long bytes, DataFile file) {
    return "has %,d bytes instead of %,d".formatted(bytes, file.bytes());
  }

  public String phrase(Folder place, String name, String what) {
    return "the file %s/%s %s".formatted(folder.address(place.path()), name, what);
  }

  /** Reports damage to the owner, which may be another process. */
  private void report(Folder place, String cause) {
    try {
      new FaultFiles(folder).post(new FaultReport(place, cause));
    } catch (ComblineException e) {
      LOG.debug("The next reader of the file reports it again", e);
    }
  }

  /** Reads a whole file, to learn its length and checksum. */
  public static DataFile describe(String name, SeekableInput in, long rows) throws IOException {
    return new ChecksummedInput(in).describe(name, rows);
  }
}
