/**
 * What a framework's integration is written on. Applications use {@link dev.keystamp}.
 *
 * <ul>
 *   <li>{@link dev.keystamp.spi.Managers} makes a manager from the framework's own {@linkplain
 *       dev.keystamp.spi.SettingsLayer layers of settings}.
 *   <li>{@link dev.keystamp.spi.CacheAccess} reads and changes a cache. A miss comes with a {@link
 *       dev.keystamp.spi.FillToken}, so the framework runs the loader where and when it likes.
 *   <li>{@link dev.keystamp.spi.Transaction} ties those reads and changes to a database
 *       transaction.
 * </ul>
 */
@NullMarked
package dev.keystamp.spi;

import org.jspecify.annotations.NullMarked;
