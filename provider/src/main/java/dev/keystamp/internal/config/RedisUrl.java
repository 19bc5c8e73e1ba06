package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Parsers.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A parsed Redis URL. {@link java.net.URI} cannot do this: it finds no host in a list of seeds or
 * in a name with an underscore, and its errors quote the password. No refusal here quotes any part
 * of the text, since in a malformed URL any part may be the password.
 */
record RedisUrl(
    boolean tls,
    List<Address> addresses,
    @Nullable String master,
    @Nullable Integer database,
    @Nullable Login login) {

  private static final Pattern SCHEME = Pattern.compile("(?i)redis(s?)(-sentinel)?://");
  private static final Pattern QUOTE = Pattern.compile("[\"'\\p{Pi}\\p{Pf}]");
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:\\[([\\p{XDigit}.]*:[\\p{XDigit}:.]+(?:%[\\w.-]+)?)]|([\\w.-]+))(?::([^:]*))?");
  private static final int REDIS_PORT = 6379;
  private static final int SENTINEL_PORT = 26_379;
  private static final int MAX_PORT = 65_535;

  static RedisUrl parse(String url) {
    require(
        !QUOTE.matcher(url).lookingAt(),
        "it starts with a quote that is curly or is not closed. Leave the quotes out");
    Matcher scheme = SCHEME.matcher(url);
    require(
        scheme.lookingAt(),
        "it must start with redis://, rediss://, redis-sentinel:// or rediss-sentinel://, as in redis://localhost:6379");
    require(
        url.indexOf('?') < 0,
        "it cannot have a query. Give options as settings, such as keystamp.timeout, and write a ? in a password as %3F");
    boolean sentinel = scheme.group(2) != null;
    String rest = url.substring(scheme.end());
    int at = rest.lastIndexOf('@');
    String location = rest.substring(at + 1);
    require(!SCHEME.matcher(rest).find(), "write the scheme once, as in redis://one:6379,two:6379");
    List<String> parts = List.of(location.replaceFirst("/$", "").split("/", -1));
    List<Address> addresses =
        Arrays.stream(parts.get(0).split(",", -1))
            .map(address -> address(address.strip(), sentinel ? SENTINEL_PORT : REDIS_PORT))
            .toList();
    require(
        !sentinel || (parts.size() > 1 && parts.get(1).matches("[^#\\s]+")),
        "expected the master's name after the sentinels, as in redis-sentinel://one:26379,two:26379/mymaster/0");
    return new RedisUrl(
        !scheme.group(1).isEmpty(),
        addresses,
        sentinel ? decode(parts.get(1)) : null,
        database(parts.subList(sentinel ? 2 : 1, parts.size())),
        at <= 0 ? null : login(rest.substring(0, at)));
  }

  static Address address(String text, int defaultPort) {
    Matcher address = ADDRESS.matcher(text);
    require(
        address.matches(),
        "expected host or host:port, with an IPv6 address in brackets and commas between several");
    String host =
        address.group(1) == null ? address.group(2) : address.group(1).replace("%25", "%");
    String digits = address.group(3);
    if (digits == null) {
      return new Address(host, defaultPort);
    }
    int port = digits.matches("\\d{1,5}") ? Integer.parseInt(digits) : 0;
    require(port >= 1 && port <= MAX_PORT, "a port must be a number from 1 to " + MAX_PORT);
    return new Address(host, port);
  }

  private static @Nullable Integer database(List<String> path) {
    if (path.isEmpty()) {
      return null;
    }
    require(
        path.size() == 1 && path.get(0).matches("\\d{1,9}"),
        "it may only end in a database number, such as /0");
    return Integer.valueOf(path.get(0));
  }

  private static Login login(String userInfo) {
    int colon = userInfo.indexOf(':');
    require(
        colon >= 0,
        "the word before @ could be a user or a password. Write user:password@, :password@ or user:@");
    String password = decode(userInfo.substring(colon + 1));
    return new Login(
        colon == 0 ? null : decode(userInfo.substring(0, colon)),
        password.isEmpty() ? null : password);
  }

  private static String decode(String text) {
    String problem = "a % must start a UTF-8 escape such as %40. Write a % itself as %25";
    require(!Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find(), problem);
    String decoded = URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    require(decoded.indexOf(0xFFFD) < 0, problem);
    return decoded;
  }
}
