package io.combline.warehouse.sql;

import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;
import org.apache.velocity.runtime.resource.loader.ClasspathResourceLoader;

/** Renders the statements that are longer than a line. It is safe for many threads. */
public final class SqlTemplates {
  private static final String FOLDER = "io/combline/warehouse/sql/";
  private static final VelocityEngine ENGINE = start();

  private SqlTemplates() {}

  private static VelocityEngine start() {
    VelocityEngine engine = new VelocityEngine();
    engine.setProperty("resource.loaders", "class");
    engine.setProperty("resource.loader.class.class", ClasspathResourceLoader.class.getName());
    engine.setProperty("resource.loader.class.cache", true);
    engine.setProperty("runtime.strict_mode.enable", true);
    engine.init();
    return engine;
  }

  /**
   * @param template a folder and a name without its ending, such as {@code postgresql/grants}
   */
  public static String render(String template, Map<String, ?> variables) {
    StringWriter text = new StringWriter();
    ENGINE
        .getTemplate(FOLDER + template + ".vm")
        .merge(new VelocityContext(new HashMap<>(variables)), text);
    return text.toString().strip();
  }
}
