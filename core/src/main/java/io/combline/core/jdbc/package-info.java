/** How sources and targets are connected to: drivers, URLs, TLS and sockets. */
@NullMarked
package io.combline.core.jdbc;

import org.jspecify.annotations.NullMarked;
