package dev.keystamp.libraries

import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds

sealed class Payment(val steps: List<String>) {
  object Pending : Payment(mutableListOf("open"))

  data object Waived : Payment(emptyList())

  data class Paid(val cents: Long) : Payment(listOf("open", "pay"))
}

object NotFound : RuntimeException("not found")

@JvmInline value class Sku(val text: String)

enum class Size {
  SMALL,
  LARGE,
}

data class Order(
    val sku: Sku,
    val size: Size,
    val payment: Payment,
    val notes: List<String> = emptyList(),
    val wait: Duration = 5.seconds,
    val count: UInt = 1u,
) {
  val label by lazy { "$size ${sku.text}" }

  companion object {
    @JvmField val NONE = Order(Sku(""), Size.SMALL, Payment.Waived)
  }
}

object KotlinSamples {
  @JvmStatic
  fun constants(): List<Any> =
      listOf(Payment.Pending, Payment.Waived, NotFound, Order, Unit, emptyList<Any>())

  /** No two of these are equal. */
  @JvmStatic
  fun keys(): List<Any> =
      listOf(
          Payment.Pending,
          Payment.Waived,
          Payment.Paid(5),
          Sku("a"),
          Order(Sku("a"), Size.LARGE, Payment.Pending),
          1 to "a",
          Triple(1, 2L, null),
          1..5,
          7uL,
          5.seconds,
          Unit,
      )

  @JvmStatic
  fun values(): List<Any> =
      keys() +
          listOf(
              Order.NONE,
              Result.success(1),
              buildList { add(1) },
              buildSet { add(1) },
              buildMap { put(1, 2) },
              emptyMap<Int, Int>(),
              ArrayDeque(listOf(1, 2)),
              Size.entries,
              intArrayOf(1, 2).asList(),
              mapOf(1 to 2).withDefault { 0 }.toMap(),
          )

  /** Throws NoWhenBranchMatchedException for a second instance of an object. */
  @JvmStatic
  fun describe(order: Order): String =
      when (val payment = order.payment) {
        Payment.Pending -> "${order.label}: pending"
        Payment.Waived -> "${order.label}: waived"
        is Payment.Paid -> "${order.label}: ${payment.cents}"
      }

  @JvmStatic fun pendingOrder() = Order(Sku("a"), Size.LARGE, Payment.Pending)
}
