package dev.keystamp.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

@SuppressWarnings("serial")
class SerializationHooksTest {
  static final Serializable UNFETCHED =
      new Serializable() {
        Object readResolve() {
          return UNFETCHED;
        }
      };

  @Test
  void singletonsKeepTheirIdentity() throws Exception {
    Serializable[] state = Codecs.copy(new Serializable[] {UNFETCHED, "a", UNFETCHED});
    assertThat(state[0]).isSameAs(UNFETCHED).isSameAs(state[2]);
  }

  static class NotSerializable {
    String name;
  }

  static final class Hooked extends NotSerializable implements Serializable {
    int size = 2;
    transient long doubled;
    transient String text;
    transient Object extra;
    transient boolean validated;
    Hooked self = this;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeLong(size * 2L);
      out.writeUTF("text");
      out.writeObject(Codecs.VALUES.encode(Samples.user()));
      out.writeObject("never read");
    }

    private void readObject(ObjectInputStream in) throws Exception {
      in.defaultReadObject();
      doubled = in.readLong();
      text = in.readUTF();
      extra = Codecs.decode(Codecs.VALUES, (byte[]) in.readObject());
      in.registerValidation(() -> validated = true, 0);
    }
  }

  @Test
  void runsHooksThatUseTheCodecThemselves() throws Exception {
    Hooked hooked = new Hooked();
    hooked.name = "Rex";
    List<Object> list = Codecs.copy(List.of(hooked, "after"));
    Hooked copy = (Hooked) list.get(0);
    assertThat(List.of(copy.name, copy.size, copy.doubled, copy.text, copy.extra, copy.validated))
        .containsExactly("Rex", 2, 4L, "text", Samples.user(), true);
    assertThat(copy.self).isSameAs(copy);
    assertThat(list.get(1)).isEqualTo("after");
  }

  static final class Renamed implements Serializable {
    transient int count = 3;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.putFields().put("legacy", count);
      out.writeFields();
    }

    private void readObject(ObjectInputStream in) throws Exception {
      count = in.readFields().get("legacy", -1);
    }
  }

  public static final class External implements Externalizable {
    transient String text;

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeObject(text);
      out.writeInt(7);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      text = in.readObject() + "/" + in.readInt();
    }
  }

  record Money(long cents) {
    Object writeReplace() {
      return new MoneyForm(Long.toString(cents));
    }
  }

  record MoneyForm(String cents) {
    Object readResolve() {
      return new Money(Long.parseLong(cents));
    }
  }

  record Price(Money net, Money gross) {}

  @Test
  void honoursNamedFieldsExternalizableAndStandIns() throws Exception {
    assertThat(Codecs.copy(new Renamed()).count).isEqualTo(3);
    External external = new External();
    external.text = "a";
    assertThat(Codecs.copy(external).text).isEqualTo("a/7");
    Money money = new Money(5);
    Price copy = Codecs.copy(new Price(money, money));
    assertThat(copy.net()).isEqualTo(money).isSameAs(copy.gross());
    byte[] bytes = Codecs.VALUES.encode(money);
    assertThat(Codecs.VALUES.decode(bytes, 0, bytes.length, Money.class)).isEqualTo(money);
    byte[] list = Codecs.VALUES.encode(ImmutableList.of(1, 2));
    assertThat(Codecs.VALUES.decode(list, 0, list.length, List.class)).isEqualTo(List.of(1, 2));
  }

  /** Behaves like an ORM's collection: touching an unloaded one would run a query. */
  static final class LazyBag extends AbstractList<String> implements Serializable {
    transient Object session;
    List<String> bag;

    @Override
    public String get(int index) {
      return loaded().get(index);
    }

    @Override
    public int size() {
      return loaded().size();
    }

    private List<String> loaded() {
      if (bag == null) {
        throw new AssertionError("query");
      }
      return bag;
    }
  }

  record Team(List<String> members, List<String> view) {}

  @Test
  void lazyCollectionsAreStoredByTheirFieldsAndNeverTouched() throws Exception {
    LazyBag bag = new LazyBag();
    bag.session = new ReentrantLock();
    Team team = new Team(bag, Collections.unmodifiableList(bag));
    assertThat(((LazyBag) Codecs.copy(team).members()).bag).isNull();
    assertThat(ValueCodec.isDeeplyImmutable(team)).isFalse();
    bag.bag = List.of("Ada");
    assertThat(Codecs.copy(team).view()).containsExactly("Ada");
  }
}
