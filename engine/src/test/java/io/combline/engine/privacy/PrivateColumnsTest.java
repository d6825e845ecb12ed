package io.combline.engine.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.FormerNames;
import io.combline.core.model.KeyRange;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TableReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrivateColumnsTest {
  private static final TableName NAME = new TableName("shop", "people");
  private static final HashKey KEY = new HashKey("sixteen characters");

  /** Each column as its id and name, such as {@code 2:ssn}. The first is the key. */
  private static TableSchema schema(String columns) {
    List<Column> all =
        Stream.of(columns.split(" "))
            .map(
                text ->
                    new Column(
                        text.charAt(0) - '0',
                        text.substring(2),
                        "text",
                        ColumnType.of(ColumnType.Kind.STRING),
                        true,
                        "",
                        null,
                        Map.of()))
            .toList();
    return new TableSchema(
        NAME, "", all, List.of(all.get(0).id()), List.of(), List.of(), 9, false, Map.of());
  }

  private static PrivateColumns rules(String kind, String names) {
    Function<String, List<String>> of =
        wanted -> kind.equals(wanted) ? List.of(names.split(" ")) : List.of();
    return new PrivateColumns(
        List.of(
            new ColumnRule(
                TablePattern.parse("shop.people"),
                of.apply("exclude"),
                of.apply("only"),
                of.apply("hash"))),
        Optional.of(KEY));
  }

  @ParameterizedTest
  @CsvSource({
    "exclude, ssn, 1:id 2:tax 3:city, true, id city",
    "exclude, ssn, 1:id 2:city 3:ssn, true, id",
    "exclude, ssn, 1:id 3:city 4:zip, true, id city zip",
    "exclude, ssn, 1:id 2:tax 3:city, false, id city",
    "exclude, ssn, 1:id 2:city, false, id city",
    "only, id city, 1:id 2:ssn 3:town, true, id town",
    "only, id city, 1:id 2:city 3:town, true, id town",
    "only, id city, 1:id 2:city, true, id",
    "only, id city, 1:id 2:tax, false, id"
  })
  void noChangeOfNamesRevealsAColumn(
      String kind, String names, String after, boolean sameIds, String kept) {
    PrivateColumns rules = rules(kind, names);
    TableSchema before = schema("1:id 2:ssn 3:city");
    FormerNames first = rules.trace(FormerNames.of(NAME), Optional.empty(), before);
    FormerNames second =
        rules.trace(first, Optional.of(before).filter(unused -> sameIds), schema(after));
    assertThat(rules.hide(schema(after), second).columns())
        .map(Column::name)
        .containsExactly(kept.split(" "));
  }

  @Test
  void theBoundsOfAHashedKeyAreEncrypted() {
    List<KeyRange> asked = new ArrayList<>();
    TableReader source =
        new TableReader() {
          @Override
          public Optional<String> split(KeyRange range) {
            return Optional.of("private");
          }

          @Override
          public void read(KeyRange range, RowSink sink) {
            asked.add(range);
          }

          @Override
          public void readKeys(List<List<String>> keys, RowSink sink) {}
        };
    PrivateColumns rules = rules("hash", "id");
    TableSchema declared = schema("1:id");
    TableSchema stored =
        rules.hide(declared, rules.trace(FormerNames.of(NAME), Optional.empty(), declared));
    TableReader reader = new MaskingReader(source, stored, () -> KEY);
    String bound = reader.split(KeyRange.ALL).orElseThrow();
    assertThat(bound)
        .doesNotContain(
            "private", HexFormat.of().formatHex("private".getBytes(StandardCharsets.UTF_8)));
    reader.read(new KeyRange(null, bound), DiscardingRowSink.INSTANCE);
    assertThat(asked).containsExactly(new KeyRange(null, "private"));
  }
}
