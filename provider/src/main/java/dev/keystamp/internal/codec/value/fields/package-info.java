/** The serializers of an application's classes, records and enums. */
@NullMarked
package dev.keystamp.internal.codec.value.fields;

import org.jspecify.annotations.NullMarked;
