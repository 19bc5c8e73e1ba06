package dev.keystamp.internal.store;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Questions to all managers under a prefix, and their answers. Both are bytes to this class, and
 * both leave Redis by themselves. Each method throws if Redis fails.
 */
public final class Inquiries {
  private static final ToolScript SCRIPT = new ToolScript("inquiries");

  /** How long a question stands. */
  public static final Duration LIFE = Duration.ofSeconds(30);

  private static final long LIFE_MILLIS = LIFE.toMillis();
  private static final int ANSWERS_AT_ONCE = 16;

  private final Transport transport;
  private final Servers servers;
  private final String stem;
  private final byte[] questions;
  private final int slot;

  public Inquiries(Transport transport, String prefix) {
    this.transport = transport;
    this.servers = new Servers(transport);
    this.stem = Layout.rootOf(prefix) + "{#roster}";
    this.questions = Bytes.of(stem + "questions");
    this.slot = Transport.slotOf(questions);
  }

  public void post(byte[] question) {
    SCRIPT.call(transport, List.of(questions), Servers.encode("ask", question, LIFE_MILLIS));
  }

  /** The questions that are posted now. */
  public List<byte[]> posted() {
    List<?> all = (List<?>) servers.ask(slot, "ZRANGE", questions, 0, -1).orElseThrow();
    return all.stream().map(byte[].class::cast).toList();
  }

  public void answer(long questionId, long manager, byte[] answer) {
    SCRIPT.call(
        transport,
        List.of(Bytes.of(answerKey(questionId, manager))),
        Servers.encode("answer", answer, LIFE_MILLIS));
  }

  /** The answers that these managers have given so far. */
  public Map<Long, byte[]> answers(long questionId, List<Long> managers) {
    Map<Long, byte[]> answers = new HashMap<>();
    for (List<Long> some : inBatches(managers)) {
      List<?> values = (List<?>) onAnswers("MGET", questionId, some);
      for (int i = 0; i < some.size(); i++) {
        if (values.get(i) instanceof byte[] answer) {
          answers.put(some.get(i), answer);
        }
      }
    }
    return answers;
  }

  /** Deletes a question, and these managers' answers to it. */
  public void withdraw(byte[] question, long questionId, List<Long> managers) {
    servers.ask(slot, "ZREM", questions, question);
    inBatches(managers).forEach(some -> onAnswers("UNLINK", questionId, some));
  }

  private Object onAnswers(String command, long questionId, List<Long> managers) {
    List<Object> words = new ArrayList<>(List.of(command));
    managers.forEach(manager -> words.add(answerKey(questionId, manager)));
    return servers.ask(slot, words.toArray()).orElseThrow();
  }

  private String answerKey(long questionId, long manager) {
    return stem + "answer:" + Long.toHexString(questionId) + ":" + Long.toHexString(manager);
  }

  private static List<List<Long>> inBatches(List<Long> all) {
    List<List<Long>> batches = new ArrayList<>();
    for (int from = 0; from < all.size(); from += ANSWERS_AT_ONCE) {
      batches.add(all.subList(from, Math.min(all.size(), from + ANSWERS_AT_ONCE)));
    }
    return batches;
  }
}
