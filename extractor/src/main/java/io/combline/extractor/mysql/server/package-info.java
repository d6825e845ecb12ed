/** Opens connections to a server, and interprets their failures. */
@NullMarked
package io.combline.extractor.mysql.server;

import org.jspecify.annotations.NullMarked;
