package dev.keystamp.libraries

import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.future.future
import org.springframework.cache.annotation.CacheEvict
import org.springframework.cache.annotation.Cacheable

open class Feeds {
  @Cacheable("feeds", key = "#p0")
  open suspend fun find(id: Long, row: String): String {
    delay(1)
    return row
  }

  @Cacheable("feeds", key = "#p0", sync = true)
  open suspend fun findOnce(id: Long, row: String): String = row

  @CacheEvict("feeds", key = "#p0") open suspend fun delete(id: Long) = delay(1)
}

/** Starts each function on the caller's thread, and returns at its first suspension. */
class FeedsCaller(private val feeds: Feeds) {
  private val scope = CoroutineScope(Dispatchers.Unconfined)

  fun find(id: Long, row: String): CompletableFuture<String> = scope.future { feeds.find(id, row) }

  fun findOnce(id: Long, row: String): CompletableFuture<String> =
      scope.future { feeds.findOnce(id, row) }

  fun delete(id: Long): CompletableFuture<Unit> = scope.future { feeds.delete(id) }
}
