package io.combline.hive.views;

import io.combline.core.model.ColumnType;
import io.combline.core.util.Digests;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes a view's fingerprint: a digest that changes whenever the view's definition does. Hive
 * keeps it as a property of the view, so comparing fingerprints tells which views to replace.
 *
 * <p>It is a digest of the values that fill the view's template, and not of the rendered SQL, since
 * every publish needs it for every view and rendering costs far more. No Java name goes into it.
 */
public final class ViewFingerprint {
  /**
   * Stands for the SQL that the templates make of those values. {@code ViewSqlTest} fails, and
   * gives the new digest, when that SQL changes in more than white space. A new digest makes
   * Combline replace every view once.
   */
  public static final String SQL_DIGEST = "d7415df9e42aadf9";

  private static final ClassValue<List<Method>> ACCESSORS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(RecordComponent::getAccessor).toList();
        }
      };

  private ViewFingerprint() {}

  /**
   * Takes text, numbers, booleans, column types and nulls, and lists and public records of them.
   */
  public static String of(@Nullable Object... inputs) {
    StringBuilder text = new StringBuilder(SQL_DIGEST);
    append(text, Arrays.asList(inputs));
    return Digests.of(text.toString());
  }

  private static void append(StringBuilder text, @Nullable Object input) {
    if (input == null) {
      text.append('-');
    } else if (input instanceof String
        || input instanceof Number
        || input instanceof Boolean
        || input instanceof ColumnType) {
      // The length keeps a user's text from being mistaken for the signs between the values.
      String value = input.toString();
      text.append(value.length()).append(':').append(value);
    } else {
      text.append('[');
      (input instanceof List<?> list ? list : components(input)).forEach(one -> append(text, one));
      text.append(']');
    }
  }

  private static List<?> components(Object input) {
    if (!(input instanceof Record)) {
      throw new IllegalArgumentException("A fingerprint cannot be made of a " + input.getClass());
    }
    List<@Nullable Object> values = new ArrayList<>();
    try {
      for (Method accessor : ACCESSORS.get(input.getClass())) {
        values.add(accessor.invoke(input));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot read the record " + input.getClass(), e);
    }
    return values;
  }
}
