package dev.keystamp.internal.config;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The variables that Kubernetes and Docker define for each service, which start with {@code
 * KEYSTAMP} if its name does. They are known by {@code <name>_PORT=tcp://...}, which nobody types.
 */
final class ServiceLinks {
  private static final String PORT = "_PORT";
  private static final Pattern ADDRESS = Pattern.compile("(?:tcp|udp|sctp)://.*");
  private static final Pattern AFTER_NAME =
      Pattern.compile("_(?:SERVICE_HOST|SERVICE_PORT(?:_.+)?|PORT|PORT_\\d+_.+|NAME|ENV_.+)");

  private final List<String> services;

  ServiceLinks(Map<String, String> variables) {
    services =
        variables.entrySet().stream()
            .filter(each -> each.getKey().endsWith(PORT))
            .filter(each -> ADDRESS.matcher(each.getValue()).matches())
            .map(each -> each.getKey().substring(0, each.getKey().length() - PORT.length()))
            .toList();
  }

  boolean define(String variable) {
    return services.stream()
        .anyMatch(
            service ->
                variable.startsWith(service)
                    && AFTER_NAME.matcher(variable.substring(service.length())).matches());
  }
}
