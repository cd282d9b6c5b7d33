package io.tideline.job.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tideline.core.settings.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigLimitsTest {
  private static final String EXPLOSIVE = "((a{1000}){1000}){1000}";

  @TempDir Path dir;

  static Stream<Arguments> pastALimit() {
    return Stream.of(
        arguments("limit of 1 MiB", "# " + "x".repeat(20 << 20)),
        arguments("line 2: a key is longer", "\n" + "k".repeat(1_000_000) + " = 1"),
        arguments("a key is longer", "[[sink.dispatchers]]\n" + "k".repeat(300) + " = 1"),
        arguments("limit of 1000 keys", lines(2000, "mounter.k%d = 1\n")),
        arguments("limit of 20000 list entries", rules("'a.b',".repeat(20_001))),
        arguments("limit of 4096", statement("(".repeat(20_000) + "a" + ")".repeat(20_000))),
        arguments("limit of 50;", statement("(".repeat(2000) + "a" + ")".repeat(2000))),
        arguments("limit of 50;", statement("([)]".repeat(60) + ")".repeat(60))),
        arguments("limit of 10000", statement(EXPLOSIVE)),
        arguments("limit of 10000", statement("(a{1,1000}\\)/){1000,}")),
        arguments("limit of 10000", statement("(a{1000})*(?:){0}(a{1000}b){100}")),
        arguments("limit of 10000", rules("'`[`./" + EXPLOSIVE + "[]]/'")),
        arguments(
            "limit of 10000",
            "sink.column-selectors = [{matcher = ['a.b'], columns = ['/" + EXPLOSIVE + "/']}]"),
        arguments("patterns past the limit", rules("'a./b{1000}/',".repeat(600))),
        arguments("nested", "a = " + "[".repeat(100_000) + "]".repeat(100_000)),
        arguments("nested", "a" + ".a".repeat(100_000) + " = 1"));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource
  void pastALimit(String cause, String text) throws IOException {
    Path file = Files.writeString(dir.resolve("feed.toml"), text);

    assertThatThrownBy(() -> FeedConfig.read(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("feed.toml", cause)
        .message()
        .hasLineCount(1)
        .hasSizeLessThan(400);
  }

  @Test
  void largeButOrdinaryFilesPass() {
    FeedConfig config =
        FeedConfig.parse(
            "f",
            rules(lines(10_000, "'shop.orders_%d',") + "'logs./^d[0-9]{4}(_\\d{2}){2}$/'")
                + "\n"
                + statement("^drop table [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\\pL{1,64}"));

    assertThat(config.tables().filter().matches("logs", "d2024_01_31")).isTrue();
  }

  @Test
  void aRecordFromBeforeTheLimitsStillOpens() {
    String text = rules("'shop./" + "a|".repeat(3000) + "orders/'");
    ParsedFlags stored = new ParsedFlags(Map.of(Flag.CONFIG_TEXT, List.of(text)));

    assertThat(JobArguments.config(stored).tables().filter().matches("shop", "orders")).isTrue();
  }

  private static String rules(String entries) {
    return "filter.rules = [" + entries + "]";
  }

  private static String statement(String pattern) {
    return "[[filter.event-filters]]\nmatcher = ['a.b']\nignore-sql = ['" + pattern + "']";
  }

  private static String lines(int count, String format) {
    return IntStream.range(0, count).mapToObj(format::formatted).collect(joining());
  }
}
