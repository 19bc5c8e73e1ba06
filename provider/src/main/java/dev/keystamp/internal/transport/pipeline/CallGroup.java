package dev.keystamp.internal.transport.pipeline;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Call;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** The calls of a bulk request that share a batcher, and the request that carries them. */
final class CallGroup<Q, R> {
  final Request<Q, R> request;
  private final List<Call<Q, R>> calls;

  private CallGroup(List<Call<Q, R>> calls, long deadline) {
    this.calls = calls;
    List<Q> items = new ArrayList<>(calls.size());
    for (Call<Q, R> call : calls) {
      items.add(call.item());
    }
    request = new Request<>(calls.get(0).batcher(), items, deadline);
  }

  @SuppressWarnings("ReferenceEquality")
  static List<CallGroup<?, ?>> byBatcher(List<? extends Call<?, ?>> calls, long deadline) {
    IdentityHashMap<Batcher<?, ?>, List<Call<?, ?>>> lists = new IdentityHashMap<>();
    List<List<Call<?, ?>>> inOrder = new ArrayList<>();
    for (int from = 0, to = 0; from < calls.size(); from = to) {
      Batcher<?, ?> batcher = calls.get(from).batcher();
      while (to < calls.size() && calls.get(to).batcher() == batcher) {
        to++;
      }
      List<Call<?, ?>> list = lists.get(batcher);
      if (list == null) {
        list = new ArrayList<>(to - from);
        lists.put(batcher, list);
        inOrder.add(list);
      }
      list.addAll(calls.subList(from, to));
    }
    List<CallGroup<?, ?>> groups = new ArrayList<>(inOrder.size());
    for (List<Call<?, ?>> list : inOrder) {
      @SuppressWarnings("unchecked") // Calls of one batcher have the same types.
      List<Call<Object, Object>> typed = (List<Call<Object, Object>>) (List<?>) list;
      int step = stepFor(typed);
      for (int from = 0; from < typed.size(); from += step) {
        groups.add(
            new CallGroup<>(typed.subList(from, Math.min(from + step, typed.size())), deadline));
      }
    }
    return groups;
  }

  /** One request's commands take a round trip each, so writes that need no order are cut up. */
  private static <Q, R> int stepFor(List<Call<Q, R>> calls) {
    Batcher<Q, R> batcher = calls.get(0).batcher();
    int most = batcher.maxItems();
    return calls.size() > most && batcher.commute(calls.stream().map(Call::item).toList())
        ? most
        : calls.size();
  }

  /** Copies the outcomes of the finished request into the calls. */
  void report() {
    int settled = request.settled();
    for (int i = 0; i < calls.size(); i++) {
      Call<Q, R> call = calls.get(i);
      RedisAccessException failure = request.failureOf(i, settled);
      call.conclude(failure == null ? request.resultOf(i) : null, failure);
    }
  }
}
