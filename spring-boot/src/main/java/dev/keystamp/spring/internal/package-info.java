/** What the auto-configuration is made of. It is not API. */
@NullMarked
package dev.keystamp.spring.internal;

import org.jspecify.annotations.NullMarked;
