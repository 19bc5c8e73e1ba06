package dev.keystamp.examples;

import com.esotericsoftware.kryo.Kryo;
import dev.keystamp.KryoCustomizer;
import dev.keystamp.examples.SerializersPageTest.Money;
import dev.keystamp.examples.SerializersPageTest.MoneySerializer;

public final class MoneySerializers implements KryoCustomizer {
  @Override
  public void customize(Kryo kryo) {
    kryo.register(Money.class, new MoneySerializer());
  }
}
