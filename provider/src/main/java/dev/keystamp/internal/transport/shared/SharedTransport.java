package dev.keystamp.internal.transport.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Contact;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.Subscriber;
import dev.keystamp.internal.transport.Subscription;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.pipeline.Dispatcher;
import dev.keystamp.internal.transport.pipeline.Router;
import dev.keystamp.internal.transport.pubsub.Subscriptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Puts the transport's parts together. It opens no socket and starts no thread before its use. */
public final class SharedTransport implements Transport {
  private final Connector connector;
  private final Router router;
  private final Dispatcher dispatcher;
  private final Subscriptions subscriptions;

  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

  /** Takes a manager's scheduler, which must be closed after it. */
  public SharedTransport(ConnectionSettings settings, Scheduler scheduler) {
    connector = new Connector(settings, scheduler);
    router = new Router(settings, connector, scheduler, () -> listeners.forEach(Runnable::run));
    dispatcher = new Dispatcher(router, scheduler, settings.timeout());
    subscriptions = new Subscriptions(router, scheduler);
    listeners.add(subscriptions::follow);
  }

  @Override
  public boolean clustered() {
    router.topology().awaitKnown(dispatcher.allowance());
    return router.table().clustered();
  }

  @Override
  public <Q, R> R call(Batcher<Q, R> batcher, Q item) {
    return dispatcher.call(batcher, item);
  }

  @Override
  public void run(List<? extends Call<?, ?>> calls) {
    dispatcher.run(calls);
  }

  @Override
  public Subscription subscribe(int slot, byte[] channel, Subscriber subscriber) {
    return subscriptions.add(slot, channel, subscriber);
  }

  @Override
  public String masterOf(int slot) {
    Address master = router.table().masterOf(slot);
    return master == null ? "no master of slot " + slot : master.toString();
  }

  @Override
  public List<Integer> masters() {
    router.topology().awaitKnown(dispatcher.allowance());
    return router.table().firstSlots();
  }

  @Override
  public ServerIdentity identify(int slot) {
    router.doubtIdentities();
    // Every server accepts this command.
    return SingleCommand.run(this, slot, List.of("HELLO".getBytes(UTF_8), "2".getBytes(UTF_8)))
        .server();
  }

  @Override
  public Contact contactWith(int slot) {
    return router.contactWith(slot);
  }

  @Override
  public void onMasterChange(Runnable listener) {
    listeners.add(listener);
  }

  @Override
  public boolean writesRefused() {
    return router.writesRefused();
  }

  @Override
  public boolean breakerOpen() {
    return router.breakerOpen();
  }

  @Override
  public void close() {
    subscriptions.close();
    connector.close();
    router.close();
    dispatcher.close();
  }
}
