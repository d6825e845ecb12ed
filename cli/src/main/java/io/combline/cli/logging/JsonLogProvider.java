package io.combline.cli.logging;

import org.slf4j.ILoggerFactory;
import org.slf4j.simple.SimpleServiceProvider;

/** Gives SLF4J loggers that write JSON, at the levels that are set for the text log. */
public final class JsonLogProvider extends SimpleServiceProvider {
  @Override
  public ILoggerFactory getLoggerFactory() {
    ILoggerFactory text = super.getLoggerFactory();
    return name -> new JsonLogger(text.getLogger(name));
  }
}
