import java.util.Map;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;

/**
 * Has Flink CDC write a sysbench-like table {@code t} into Iceberg, and prints the seconds since
 * its start and since its job began to run. The arguments are MySQL's port, the schema and the
 * warehouse. To read the log and not the table, add the log's file and offset, and the id of the
 * last row that it inserts.
 */
public final class FlinkCdc {
  private static final String COLUMNS =
      "(id INT, k INT, c STRING, pad STRING, PRIMARY KEY (id) NOT ENFORCED)";

  private FlinkCdc() {}

  public static void main(String[] args) {
    try {
      System.out.println(run(args));
      Runtime.getRuntime().halt(0);
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static String run(String[] args) throws Exception {
    long started = System.nanoTime();
    boolean copies = args.length == 3;
    TableEnvironment flink =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of(
                    "parallelism.default", copies ? "2" : "1",
                    "execution.checkpointing.interval", "3s",
                    "restart-strategy.type", "none",
                    "pipeline.object-reuse", "true",
                    "rest.bind-address", "127.0.0.1",
                    "jobmanager.bind-host", "127.0.0.1",
                    "taskmanager.bind-host", "127.0.0.1")));
    String start =
        copies
            ? "'snapshot', 'scan.incremental.snapshot.chunk.size' = '100000'"
            : "'specific-offset', 'scan.startup.specific-offset.file' = '%s', 'scan.startup.specific-offset.pos' = '%s'"
                .formatted(args[3], args[4]);
    // With Debezium's default queue, the source can stall at about 1,500 changes a second.
    flink.executeSql(
        """
        CREATE TABLE origin %s WITH ('connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '%s',
          'username' = 'root', 'password' = '', 'database-name' = '%s', 'table-name' = 't', 'scan.startup.mode' = %s,
          'debezium.poll.interval.ms' = '10', 'debezium.max.batch.size' = '8192', 'debezium.max.queue.size' = '32768')
        """
            .formatted(COLUMNS, args[0], args[1], start));
    flink.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
            .formatted(args[2]));
    flink.executeSql("CREATE DATABASE lake.db");
    flink.executeSql(
        "CREATE TABLE lake.db.t %s WITH ('format-version' = '2', 'write.upsert.enabled' = '%s', 'write.parquet.compression-codec' = 'snappy')"
            .formatted(COLUMNS, !copies));
    Table table = new HadoopTables().load(args[2] + "/db/t");

    JobClient job =
        flink.executeSql("INSERT INTO lake.db.t SELECT * FROM origin").getJobClient().orElseThrow();
    while (job.getJobStatus().get() != JobStatus.RUNNING) {
      Thread.sleep(20);
    }
    long began = System.nanoTime();
    while (!copies && !hasRow(table, args[5]) && !job.getJobExecutionResult().isDone()) {
      Thread.sleep(100);
    }
    if (copies || job.getJobExecutionResult().isDone()) {
      job.getJobExecutionResult().get();
    }
    long ended = System.nanoTime();
    return (ended - started) / 1e9 + " " + (ended - began) / 1e9;
  }

  /** The row has the highest id, so the files' bounds tell. */
  private static boolean hasRow(Table table, String id) throws Exception {
    table.refresh();
    try (var files =
        table.newScan().filter(Expressions.equal("id", Integer.valueOf(id))).planFiles()) {
      return files.iterator().hasNext();
    }
  }
}
