package io.tideline.job.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.destination.Finding;
import io.tideline.core.destination.Finding.Level;
import io.tideline.core.destination.Review;
import io.tideline.core.settings.BadInputException;
import io.tideline.job.cli.flink.FlinkFitness;
import io.tideline.job.cli.records.RecordStore;
import io.tideline.job.cli.terminal.CommandException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.ExpressionReview;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.Flag;
import io.tideline.job.config.FlinkSettings;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.config.RuleReview;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.gc.FeedEntry;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.ClusterVersions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;

/** {@code check}: goes on past every failure, so that one run shows them all. */
final class Check {
  private final Invocation invocation;
  private final FeedConfig config;
  private final FeedOutput output;
  private final List<Finding> findings = new ArrayList<>();
  private final List<TableReport> tables = new ArrayList<>();
  private List<String> skipped = List.of();
  private String targetKind = "";

  private Check(Invocation invocation) {
    this.invocation = invocation;
    config = JobArguments.config(invocation.given);
    output = FeedOutput.of(SettingsEditor.sinkUri(invocation.given), config);
    output.configNotes().forEach(note -> findings.add(new Finding(Level.WARNING, "Config", note)));
    output
        .destination()
        .notes()
        .forEach(note -> findings.add(new Finding(Level.WARNING, "Sink", note)));
  }

  static void run(Invocation invocation) throws InterruptedException {
    Check check = new Check(invocation);
    if (invocation.given.has(Flag.OFFLINE)) {
      check.printSettings();
      return;
    }
    TikvCluster cluster = invocation.cluster(invocation.given);
    check.masks();
    check.destination(check.tidb(cluster), cluster);
    if (invocation.hasFlink()) {
      check.flink();
    }
    check.print();
    long errors = check.findings.stream().filter(finding -> finding.level() == Level.ERROR).count();
    if (errors > 0) {
      throw Exit.FAILED.because(
          "The check found %d error(s). Mend them, and check again.".formatted(errors));
    }
  }

  private void masks() {
    try {
      config.rules().masks().requireSecrets();
    } catch (BadInputException e) {
      findings.add(new Finding(Level.ERROR, "Config", String.valueOf(e.getMessage())));
    }
  }

  /** Returns the captured tables by name; none if TiDB cannot be asked. */
  private Map<String, TableDefinition> tidb(TikvCluster cluster) {
    invocation.terminal.progress("Asking PD and TiKV");
    try {
      long now = cluster.pd().timestamp();
      findings.add(
          new Finding(
              Level.OK,
              "PD",
              "Cluster " + Long.toUnsignedString(cluster.pd().clusterId()) + " answers."));
      ClusterVersions versions = ClusterVersions.of(cluster.pd());
      versions.requireSupported();
      findings.add(new Finding(Level.OK, "Versions", versions.summary()));
      versions
          .warnings()
          .forEach(warning -> findings.add(new Finding(Level.WARNING, "Versions", warning)));
      ParsedFlags given = invocation.given;
      if (given.has(Flag.CHANGEFEED_ID)
          && !FeedEntry.of(cluster.pd(), JobArguments.feedId(given)).isEmpty()) {
        findings.add(
            new Finding(Level.WARNING, "PD", "A feed with this id exists. See tideline query."));
      }
      Catalog catalog = CatalogScan.at(now, cluster, config.tables());
      skipped = catalog.skippedTables();
      Map<String, TableDefinition> captured = catalog.tables();
      findings.add(
          new Finding(
              Level.OK,
              "Tables",
              "%d matched, %d skipped.".formatted(captured.size(), skipped.size())));
      CatalogScan.warnings(catalog)
          .forEach(warning -> findings.add(new Finding(Level.WARNING, "Tables", warning)));
      RuleReview.of(config, cluster, now)
          .warnings()
          .forEach(warning -> findings.add(new Finding(Level.WARNING, "Config", warning)));
      ExpressionReview expressions = ExpressionReview.of(config, captured);
      expressions
          .errors()
          .forEach(error -> findings.add(new Finding(Level.ERROR, "Config", error)));
      expressions
          .warnings()
          .forEach(warning -> findings.add(new Finding(Level.WARNING, "Config", warning)));
      return captured;
    } catch (TikvException e) {
      findings.add(new Finding(Level.ERROR, "TiDB", String.valueOf(e.getMessage())));
      return Map.of();
    }
  }

  private void destination(Map<String, TableDefinition> captured, TikvCluster cluster)
      throws InterruptedException {
    invocation.terminal.progress("Asking " + output.destination().name());
    Review review = output.destination().check(captured.values(), config.limits().gcTtl());
    findings.addAll(review.findings());
    targetKind = review.targetKind();
    try {
      captured.forEach(
          (name, table) -> {
            tables.add(
                TableReport.of(
                    name,
                    table,
                    review.targetOf().apply(table),
                    cluster,
                    cluster.pd().timestamp(),
                    regions ->
                        Spreading.of(
                            name,
                            table,
                            regions,
                            output,
                            warning ->
                                findings.add(new Finding(Level.WARNING, "Tables", warning)))));
            if (tables.size() % 200 == 0) {
              invocation.terminal.progress(
                  "Measured %d of %d tables".formatted(tables.size(), captured.size()));
            }
          });
    } catch (TikvException e) {
      findings.add(new Finding(Level.ERROR, "TiDB", String.valueOf(e.getMessage())));
    }
  }

  private void flink() throws InterruptedException {
    try {
      JsonNode overview = invocation.flink().overview();
      new FlinkFitness(invocation.flink(), invocation.waiter)
          .require(warning -> findings.add(new Finding(Level.WARNING, "Flink", warning)));
      int slots = overview.path("slots-available").asInt();
      findings.add(
          new Finding(
              slots > 0 ? Level.OK : Level.WARNING,
              "Flink",
              "Version %s, with %d free slot(s)."
                  .formatted(overview.path("flink-version").asText(), slots)));
      RecordStore store = invocation.store();
      Configuration settings = Configuration.fromMap(invocation.flink().settings());
      settings.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, store.location());
      new FlinkSettings(settings)
          .completed(
              output.destination()::refusalOfCheckpointGap,
              warning -> findings.add(new Finding(Level.WARNING, "Flink", warning)));
      findings.add(
          new Finding(
              Level.OK,
              "Records",
              "%s holds %d feed(s).".formatted(store.location(), store.ids().size())));
    } catch (IOException | CommandException | BadInputException e) {
      findings.add(new Finding(Level.ERROR, "Flink", CommandException.of(e).text()));
    }
  }

  private void print() {
    if (invocation.given.has(Flag.JSON)) {
      invocation.terminal.json(
          new TreeMap<>(Map.of("findings", findings, "tables", tables, "skipped_tables", skipped)));
      return;
    }
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("TABLE", targetKind, "SIZE", "SPREAD")));
    tables.forEach(
        table ->
            rows.add(List.of(table.name(), table.topic(), table.size(), table.spread().text())));
    skipped.forEach(name -> rows.add(List.of(name, "-", "skipped: it has no usable key", "-")));
    if (tables.stream().allMatch(table -> table.spread().by().isEmpty())) {
      rows.replaceAll(row -> row.subList(0, 3));
    }
    if (rows.size() > 1) {
      invocation.terminal.table(rows);
      invocation.terminal.say("");
    }
    invocation.terminal.table(
        findings.stream()
            .map(
                finding ->
                    List.of(
                        finding.level().name().toLowerCase(Locale.ROOT),
                        finding.subject(),
                        finding.text()))
            .toList());
  }

  private void printSettings() {
    findings.forEach(finding -> invocation.terminal.warn(finding.text()));
    Map<String, String> settings = output.effectiveSettings();
    if (invocation.given.has(Flag.JSON)) {
      invocation.terminal.json(settings);
    } else {
      invocation.terminal.table(
          settings.entrySet().stream()
              .map(setting -> List.of(setting.getKey(), setting.getValue()))
              .toList());
    }
  }
}
