/**
 * Turns keys and values into bytes and back. {@link KeyCodec} and {@link ValueCodec} are all that
 * the rest of Keystamp sees. Each package uses only those to its right:
 *
 * <pre>
 * value, value.hooks, value.fields, value.jdk, value.graph, key, guard, reflect, fault
 * </pre>
 *
 * <h2>A value's way</h2>
 *
 * <ol>
 *   <li>The codec borrows a {@code ValueKryo}. What belongs to one value, such as the numbers of
 *       its objects, is in the stream, so a Kryo carries nothing over to the next.
 *   <li>For each object, the class resolver asks the guard, and then Kryo for a serializer: the
 *       user's, or else one from the default factory, {@code SerializerChoice}.
 *   <li>The resolver writes a tag, with a fingerprint of the class's shape when the payload first
 *       names it. The serializer writes the contents, and hands nested objects back to the Kryo.
 *   <li>Where only reading can tell that the value will come back right, the bytes are read once as
 *       a trial. So a put fails, and not every later get.
 * </ol>
 *
 * <p>Reading trusts nothing. A class must fit the declared type and pass the guard before it is
 * initialised, and must have the stored fingerprint. Lengths are checked before anything is
 * allocated.
 *
 * <h2>Cycles</h2>
 *
 * <p>A serializer says when its object is <i>born</i>: the point at which reading has an instance.
 * A reference to an object that is not yet born is refused. Inside a cycle, a set may hash an
 * element whose fields are still unset, so it is filled again once the value is complete. A set
 * that cannot be filled again is checked by the trial.
 */
@NullMarked
package dev.keystamp.internal.codec;

import org.jspecify.annotations.NullMarked;
