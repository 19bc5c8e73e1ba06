package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.google.auth.oauth2.GoogleCredentials;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Properties;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import redis.clients.jedis.DefaultRedisCredentials;
import redis.clients.jedis.RedisCredentials;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner.AuthLocation;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;

/**
 * The token suppliers of docs/operations/services.md, on the clouds' libraries with made-up
 * identities.
 */
class ServicesPageTest {
  @Test
  void entra() {
    TokenCredential azure = scopes -> Mono.just(new AccessToken("from-azure", OffsetDateTime.MAX));
    String objectId = "object-id";

    TokenRequestContext scope =
        new TokenRequestContext().addScopes("https://redis.azure.com/.default");
    Supplier<RedisCredentials> tokens =
        () -> new DefaultRedisCredentials(objectId, azure.getTokenSync(scope).getToken());

    assertLogsIn(RedisOptions.defaults().user(objectId, "from-azure", "~*", "&*", "+@all"), tokens);
  }

  @Test
  void googleIam() {
    GoogleCredentials google =
        GoogleCredentials.create(new com.google.auth.oauth2.AccessToken("from-google", null));

    Supplier<RedisCredentials> tokens =
        () -> {
          try {
            google.refreshIfExpired();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          return new DefaultRedisCredentials(null, google.getAccessToken().getTokenValue());
        };

    assertLogsIn(RedisOptions.defaults().password("from-google"), tokens);
  }

  @Test
  void awsIam() {
    AwsCredentialsProvider aws =
        StaticCredentialsProvider.create(AwsBasicCredentials.create("id", "key"));

    SdkHttpRequest connect =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.GET)
            .uri(URI.create("http://my-cache/?Action=connect&User=my-user"))
            .build();
    Supplier<RedisCredentials> tokens =
        () -> {
          SignedRequest signed =
              AwsV4HttpSigner.create()
                  .sign(
                      request ->
                          request
                              .identity(aws.resolveCredentials())
                              .request(connect)
                              .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "elasticache")
                              .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                              .putProperty(AwsV4HttpSigner.AUTH_LOCATION, AuthLocation.QUERY_STRING)
                              .putProperty(
                                  AwsV4HttpSigner.EXPIRATION_DURATION, Duration.ofMinutes(15)));
          String url = signed.request().getUri().toString();
          return new DefaultRedisCredentials("my-user", url.substring("http://".length()));
        };

    assertThat(new String(tokens.get().getPassword()))
        .startsWith("my-cache/?")
        .contains("Action=connect", "User=my-user", "X-Amz-Expires=900", "X-Amz-Signature=")
        .contains("eu-west-1%2Felasticache");
  }

  private static void assertLogsIn(RedisOptions options, Supplier<RedisCredentials> tokens) {
    try (RedisServer redis = RedisServer.start(options);
        CachingProvider provider = new KeystampCachingProvider()) {
      URI url = URI.create("redis://" + redis.address());

      Properties settings = new Properties();
      settings.put("keystamp.credentials-provider", tokens);
      CacheManager manager = provider.getCacheManager(url, null, settings);

      Cache<String, String> cache = manager.createCache("c", new MutableConfiguration<>());
      cache.put("k", "v");
      assertThat(cache.get("k")).isEqualTo("v");
    }
  }
}
