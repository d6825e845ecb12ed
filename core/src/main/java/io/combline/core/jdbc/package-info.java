/** Helps to connect to sources and targets: drivers, URLs, TLS and sockets. */
@NullMarked
package io.combline.core.jdbc;

import org.jspecify.annotations.NullMarked;
