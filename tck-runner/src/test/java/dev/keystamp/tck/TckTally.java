package dev.keystamp.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Set;
import java.util.TreeSet;
import org.jsr107.tck.testutil.ExcludeList;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Accounts for every test of the TCK. A green report alone proves little: the TCK reports excluded
 * tests as passed, and the annotation tests too when it finds no bean provider.
 */
final class TckTally implements TestExecutionListener {
  private static final int TESTS = 493;
  private static final int ANNOTATION_TESTS = 12;

  private final Set<String> excluded = new TreeSet<>();
  private int finished;
  private int usedBeans;
  private int beanRequestsAtStart;

  @Override
  public void executionStarted(TestIdentifier test) {
    beanRequestsAtStart = GuiceBeanProvider.requests();
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (!test.isTest() || result.getStatus() == TestExecutionResult.Status.ABORTED) {
      return;
    }
    finished++;
    if (GuiceBeanProvider.requests() > beanRequestsAtStart) {
      usedBeans++;
    }
    if (test.getSource().orElse(null) instanceof MethodSource method) {
      Set<String> names = ExcludeList.INSTANCE.getExcludes(method.getClassName());
      if (names != null) {
        names.forEach(name -> excluded.add(method.getClassName() + "#" + name));
      }
    }
  }

  void verify() {
    assertThat(finished).as("TCK tests that ran").isEqualTo(TESTS);
    assertThat(usedBeans).as("TCK annotation tests that got a bean").isEqualTo(ANNOTATION_TESTS);
    assertThat(excluded)
        .as("Excluded TCK tests")
        .containsExactly("org.jsr107.tck.CachingTest#dummyTest");
    // The TCK passes the manager's unwrap test when it cannot load this class.
    assertThatCode(() -> Class.forName(System.getProperty("javax.cache.CacheManager")))
        .as("Loading the class that a manager unwraps to")
        .doesNotThrowAnyException();
  }
}
