package dev.keystamp.internal.transport.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorReplyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          NODE_NOT_READY | LOADING Redis is loading the dataset in memory
          NODE_NOT_READY | MASTERDOWN Link with MASTER is down
          NODE_NOT_READY | CLUSTERDOWN The cluster is down
          SLOT_NOT_READY | CLUSTERDOWN Hash slot not served
          DEMOTED        | ERR Error running script: @user_script: 1: -READONLY You can't write
          DENIED         | ERR Error running script: The user executing the script can't run this
          DENIED         | ERR ACL failure in script: No permissions to access a key
          REFUSED        | ERR Script attempted to access a non local key in a cluster node
          WRITES_OFF     | NOREPLICAS Not enough good replicas to write. script: 1f, on @user_script:1.
          WRITES_OFF     | ERR Error running script: @user_script: 1: -MISCONF Redis is configured to
          TOO_LARGE      | ERR Protocol error: invalid bulk length
          SLOT_NOT_READY | MOVED 1 ?:7001
          REFUSED        | BUSYKEY Target key name already exists.
          """)
  void meaning(ErrorReply.Meaning meaning, String text) {
    assertThat(ErrorReply.of(text).meaning()).isEqualTo(meaning);
  }

  @ParameterizedTest
  @CsvSource({"MOVED 1 other:7001, other", "ASK 1 ::1:7001, ::1", "MOVED 1 :7001, asked"})
  void redirection(String text, String host) {
    assertThat(ErrorReply.of(text).target(new Address("asked", 7000)))
        .isEqualTo(new Address(host, 7001));
  }

  @ParameterizedTest
  @CsvSource({
    "RedisUnavailableException, ERR Script attempted to access a non local key in a cluster node",
    "RedisUnavailableException, ERR undeclared keys were accessed during rehashing of the slot",
    "RedisRefusedException, ERR syntax error"
  })
  void aScriptThatAMovingSlotBreaksOffIsAnOutage(String kind, String text) {
    assertThat(ErrorReply.of(text).toFailure(new Address("asked", 7000)).getClass().getSimpleName())
        .isEqualTo(kind);
  }
}
