/** What differs between the databases behind the bridge. */
@NullMarked
package io.combline.bridge.dialect;

import org.jspecify.annotations.NullMarked;
