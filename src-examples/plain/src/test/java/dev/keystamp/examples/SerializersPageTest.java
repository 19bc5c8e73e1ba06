package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.keystamp.KeystampConfiguration;
import org.junit.jupiter.api.Test;

/** Runs {@link MoneySerializers}, the snippet of docs/reference/values-and-keys.md. */
class SerializersPageTest extends ManualFixture {
  record Money(long cents) {}

  static final class MoneySerializer extends Serializer<Money> {
    @Override
    public void write(Kryo kryo, Output output, Money money) {
      output.writeString(money.cents() + " cents");
    }

    @Override
    public Money read(Kryo kryo, Input input, Class<? extends Money> type) {
      return new Money(Long.parseLong(input.readString().split(" ")[0]));
    }
  }

  @Test
  void aListedCustomizerWritesItsClass() {
    var prices = manager.createCache("prices", new KeystampConfiguration<String, Money>());
    prices.put("tea", new Money(450));

    assertThat(prices.get("tea")).isEqualTo(new Money(450));
    try (var client = redis.get().client()) {
      assertThat(client.get(client.keys("*:tea").iterator().next())).contains("450 cent");
    }
  }
}
