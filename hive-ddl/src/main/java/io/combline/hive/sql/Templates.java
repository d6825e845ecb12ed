package io.combline.hive.sql;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.velocity.Template;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;
import org.apache.velocity.runtime.resource.loader.ClasspathResourceLoader;

/** Renders the templates that come with Combline. It is safe for many threads. */
public final class Templates {
  /** The folder on the class path that has the templates of Hive and of ddlscan. */
  private static final String FOLDER = "ddlscan/";

  /** The files whose macros every template can use. */
  private static final List<String> MACROS =
      List.of("hive-macros.vm", "hive-values.vm", "hive-statements.vm", "warehouse-macros.vm");

  /** Velocity starts on first use, so a process that finds Hive up to date never pays for it. */
  private static final class LazyEngine {
    static final VelocityEngine INSTANCE = start();

    private static VelocityEngine start() {
      Properties settings = new Properties();
      settings.put("resource.loaders", "class");
      settings.put("resource.loader.class.class", ClasspathResourceLoader.class.getName());
      settings.put("resource.loader.class.cache", "true");
      settings.put("resource.loader.class.modification_check_interval", "0");
      settings.put(
          "velocimacro.library.path",
          MACROS.stream().map(file -> FOLDER + file).collect(Collectors.joining(",")));
      settings.put("runtime.strict_mode.enable", "true");
      settings.put("velocimacro.max_depth", "60");
      VelocityEngine engine = new VelocityEngine(settings);
      engine.init();
      return engine;
    }
  }

  private Templates() {}

  /** Renders a statement or script for Hive from the folder {@code pipeline}. */
  public static String render(String template, Map<String, ?> variables) {
    return renderResource(inPipeline(template), List.of(), variables).strip();
  }

  /** Does as {@link #render(String, Map)}, with the macros of another file in that folder. */
  public static String render(String template, String macros, Map<String, ?> variables) {
    return renderResource(inPipeline(template), List.of(inPipeline(macros)), variables).strip();
  }

  private static String inPipeline(String template) {
    return FOLDER + "pipeline/" + template + ".vm";
  }

  /**
   * Renders a template from anywhere on the class path, and leaves its white space as it is.
   *
   * @param macros the paths of further files with macros that it uses
   */
  public static String renderResource(String path, List<String> macros, Map<String, ?> variables) {
    StringWriter text = new StringWriter();
    LazyEngine.INSTANCE.getTemplate(path).merge(context(variables), text, macros);
    return text.toString();
  }

  /** Renders a statement that is too short for a file, and is a macro in hive-statements.vm. */
  public static String call(String macro, Object... arguments) {
    Map<String, Object> variables = new LinkedHashMap<>();
    for (Object argument : arguments) {
      variables.put("argument" + variables.size(), argument);
    }
    StringWriter text = new StringWriter();
    LazyEngine.INSTANCE.invokeVelocimacro(
        macro, macro, variables.keySet().toArray(String[]::new), context(variables), text);
    return text.toString().strip();
  }

  private static VelocityContext context(Map<String, ?> variables) {
    VelocityContext context = new VelocityContext(new HashMap<>(variables));
    context.put("hiveql", HiveQl.class);
    return context;
  }

  /** Returns one of the bundled templates, for a caller that has its own context. */
  public static Template bundled(String file) {
    return LazyEngine.INSTANCE.getTemplate(FOLDER + file);
  }

  /** Returns the text of a file among the bundled templates. */
  public static String read(String resource) {
    try (InputStream bytes = Templates.class.getResourceAsStream("/" + FOLDER + resource)) {
      return new String(
          Objects.requireNonNull(bytes, resource).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
