package dev.keystamp.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** All that the checker knows about a run. Maps by number are by client. */
final class History {
  record Recovery(String fault, int client, Span span) {}

  final List<Call> calls = new ArrayList<>();

  /** The faults, by the time at which each began. */
  final TreeMap<Long, String> faults = new TreeMap<>();

  /** When Redis was losing keys: to a flush, an empty restart or a lack of memory. */
  final List<Span> dataLosses = new ArrayList<>();

  /** When Redis went back to an older state, by a restart or a failover. */
  final List<Span> setbacks = new ArrayList<>();

  /** When a replaced master still ran, and a client may not have noticed. */
  final List<Span> twoMasters = new ArrayList<>();

  final List<Recovery> recoveries = new ArrayList<>();
  final Map<Integer, List<Usage>> usage = new TreeMap<>();
  final Map<Integer, Usage> beforeOpen = new HashMap<>();
  final Map<Integer, Usage> afterClose = new HashMap<>();

  /** Describes a call, with its time counted from the start of the latest fault. */
  String describe(Call call) {
    Map.Entry<Long, String> fault = faults.floorEntry(call.end());
    long origin = fault == null ? 0 : fault.getKey();
    return "[client %d: %s %s key %d value %d detail %d, %s, %.2f to %.2f ms into %s]"
        .formatted(
            call.client(),
            call.op(),
            call.space(),
            call.key(),
            call.value(),
            call.detail(),
            call.outcome(),
            (call.start() - origin) / 1e6,
            (call.end() - origin) / 1e6,
            fault == null ? "the run" : fault.getValue());
  }
}
