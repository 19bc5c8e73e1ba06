/**
 * Secondary keys.
 *
 * <p>An index key lives in its entry's partition, and changes in the entry's script. An entry is
 * live only while all its index keys still list it. So an index key that Redis evicts hides its
 * entries, and a removal by that key cannot miss them. The other way round, a group sheds evicted
 * entries as it grows.
 *
 * <p>A load in flight has no index keys yet. So the removal of a group is noted in the journal, and
 * a fill is refused if one of its groups was removed after its load began:
 *
 * <ol>
 *   <li>A loader reads row 7, which is in team red.
 *   <li>A writer changes team red, and removes that group, which does not list 7.
 *   <li>The loader stores row 7, unless the journal stops it.
 * </ol>
 *
 * <p>A load by secondary key does not know its key, and so cannot take a lease on it. It names the
 * time at which it began, and the journal must show that the key has not changed since. If it finds
 * no row, that is remembered only until any key changes, since an invalidation does not say which
 * index keys its new row has.
 *
 * <p>The control record lists the indexes that all entries were written with. If a JVM without an
 * index has written, as in a rolling deploy, a removal by that index clears the partition instead.
 */
@NullMarked
package dev.keystamp.internal.engine.index;

import org.jspecify.annotations.NullMarked;
