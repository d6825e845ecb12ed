package io.combline.hive.sql;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;
import org.apache.velocity.runtime.resource.loader.ClasspathResourceLoader;

/** Renders the bundled templates. Safe for many threads. */
public final class Templates {
  /** Where the bundled templates are on the class path. */
  private static final String FOLDER = "ddlscan/";

  /** The macros that the pipeline and ddlscan share. */
  private static final String MACROS = "hive-macros.vm";

  /** Starts on first use: a process that finds Hive up to date never pays for it. */
  private static final class Engine {
    static final VelocityEngine INSTANCE = start();

    private static VelocityEngine start() {
      Properties settings = new Properties();
      settings.put("resource.loaders", "class");
      settings.put("resource.loader.class.class", ClasspathResourceLoader.class.getName());
      settings.put("resource.loader.class.cache", "true");
      settings.put("resource.loader.class.modification_check_interval", "0");
      settings.put(
          "velocimacro.library.path",
          String.join(
              ",", FOLDER + MACROS, FOLDER + "warehouse-macros.vm", FOLDER + "batch-macros.vm"));
      settings.put("runtime.strict_mode.enable", "true");
      settings.put("velocimacro.max_depth", "60");
      VelocityEngine engine = new VelocityEngine(settings);
      engine.init();
      return engine;
    }
  }

  private Templates() {}

  /** One of the pipeline's statements for Hive. */
  public static String render(String template, Map<String, ?> variables) {
    return renderFile(path(template), variables);
  }

  public static String renderFile(String file, Map<String, ?> variables) {
    VelocityContext context = new VelocityContext(new HashMap<>(variables));
    context.put("hiveql", HiveQl.class);
    StringWriter text = new StringWriter();
    bundled(file).merge(context, text);
    return text.toString().strip();
  }

  /** A template of this release, which may use the macros. */
  public static Template bundled(String file) {
    return Engine.INSTANCE.getTemplate(FOLDER + file);
  }

  /** The source of a template and of the macros, which tells one release's SQL from another's. */
  public static String source(String template) {
    return read(MACROS) + read(path(template));
  }

  private static String path(String template) {
    return "pipeline/" + template + ".vm";
  }

  /** The text of a file among the bundled templates. */
  public static String read(String resource) {
    try (InputStream bytes = Templates.class.getResourceAsStream("/" + FOLDER + resource)) {
      return new String(
          Objects.requireNonNull(bytes, resource).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
