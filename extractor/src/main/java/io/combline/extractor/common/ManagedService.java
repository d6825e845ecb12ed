package io.combline.extractor.common;

import java.util.Locale;

/** What runs a server in the user's place, and so has its own way to change a setting. */
public enum ManagedService {
  RDS("Amazon RDS"),
  AURORA("Amazon Aurora"),
  CLOUD_SQL("Cloud SQL"),
  AZURE("Azure"),
  PATRONI("Patroni");

  private final String title;

  ManagedService(String title) {
    this.title = title;
  }

  /**
   * Returns the instructions that change a setting. A word in capitals stands for a name that only
   * the user knows.
   *
   * @param engine is {@code mysql} or {@code postgres}, as Azure's command spells it
   * @param restart whether the setting takes effect only at the server's next start
   */
  public String set(String engine, String name, Object value, boolean restart) {
    String parameter =
        "--parameters ParameterName=%s,ParameterValue=%s,ApplyMethod=%s"
            .formatted(name, value, restart ? "pending-reboot" : "immediate");
    String then = restart ? ", then restart the server" : "";
    return switch (this) {
      case RDS ->
          "Set it in the instance's own parameter group%s:\naws rds modify-db-parameter-group --db-parameter-group-name GROUP %s"
              .formatted(then, parameter);
      case AURORA ->
          "Set it in the cluster's own parameter group%s:\naws rds modify-db-cluster-parameter-group --db-cluster-parameter-group-name GROUP %s"
              .formatted(then, parameter);
      case CLOUD_SQL ->
          "Set the flag, which may restart the server. List the instance's other flags too, or they are reset:\ngcloud sql instances patch INSTANCE --database-flags=%s=%s"
              .formatted(name, value.toString().toLowerCase(Locale.ROOT));
      case AZURE ->
          "Set the server parameter%s:\naz %s flexible-server parameter set --resource-group GROUP --server-name SERVER --name %s --value %s"
              .formatted(then, engine, name, value);
      case PATRONI ->
          "Set it in Patroni, which keeps it the same on every member:\npatronictl edit-config --pg %s=%s%s"
              .formatted(name, value, restart ? "\npatronictl restart CLUSTER" : "");
    };
  }

  @Override
  public String toString() {
    return title;
  }
}
