/**
 * The live view of all managers under a prefix.
 *
 * <p>Nothing is written to Redis until somebody asks, so the view costs an idle manager one small
 * read a second, however many caches it has:
 *
 * <ol>
 *   <li>The asker reads the roster, and posts a question with a random id.
 *   <li>Each manager on the roster looks for questions once a second. For each new one it stores an
 *       answer under the question's id and its own.
 *   <li>The asker collects answers until all on the roster have given one, or its patience ends.
 *       Then it deletes the question and the answers. If it dies, they expire.
 * </ol>
 *
 * <p>A manager that does not answer is reported as silent, which is often the very news that an
 * operator wants. Questions and answers are properties files, so that releases can add fields.
 */
@NullMarked
package dev.keystamp.internal.engine.fleet;

import org.jspecify.annotations.NullMarked;
