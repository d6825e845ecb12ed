package io.combline.extractor;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceSettings;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.MySqlSource;
import io.combline.extractor.mysql.server.ServerUrl;
import io.combline.extractor.postgres.PostgresSource;
import io.combline.extractor.query.DriverConnector;
import io.combline.extractor.query.EmptySource;
import io.combline.extractor.query.QueryConnector;
import io.combline.extractor.query.SourceWithQueries;

/** Chooses the kind of source by its URL. */
public final class Sources {
  private Sources() {}

  /** Returns the source for these settings. No connection is opened until it is used. */
  public static Source open(SourceSettings settings) {
    if (PostgresSource.accepts(settings.url())) {
      PostgresSource source = new PostgresSource(settings);
      return withQueries(settings, source, source.connector());
    }
    if (ServerUrl.accepts(settings.url())) {
      MySqlSource source = new MySqlSource(settings);
      return withQueries(settings, source, source.connector());
    }
    if (!settings.queriesOnly() && AddOnLoader.isNeededFor(settings.url())) {
      return AddOnLoader.load(settings.name()).open(settings);
    }
    if (settings.queriesOnly() && !settings.driver().isEmpty()) {
      return new SourceWithQueries(settings, new EmptySource(), new DriverConnector(settings));
    }
    throw ComblineException.user(
        "Invalid url for source "
            + settings.name()
            + ": it starts with none of jdbc:mysql://, jdbc:mariadb://, jdbc:mysql:thin:// and jdbc:postgresql://."
            + "\nWrite it like jdbc:mysql://db1:3306/shop. Other databases serve snapshots only, and need `driver` and `tables: []`.");
  }

  private static Source withQueries(
      SourceSettings settings, Source tables, QueryConnector builtIn) {
    return settings.queries().isEmpty()
        ? tables
        : new SourceWithQueries(
            settings,
            settings.queriesOnly() ? new EmptySource() : tables,
            settings.driver().isEmpty() ? builtIn : new DriverConnector(settings));
  }
}
