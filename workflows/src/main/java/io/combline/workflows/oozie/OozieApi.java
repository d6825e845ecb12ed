package io.combline.workflows.oozie;

import io.combline.core.ComblineException;
import io.combline.hdfs.io.Kerberos;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedExceptionAction;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.KerberosAuthenticator;
import org.apache.oozie.client.CoordinatorAction;
import org.apache.oozie.client.CoordinatorJob;
import org.apache.oozie.client.Job;
import org.apache.oozie.client.OozieClient;
import org.apache.oozie.client.OozieClientException;
import org.apache.oozie.client.WorkflowJob;

/** Calls one Oozie server as one user. Every failure is thrown as a {@link ComblineException}. */
final class OozieApi {
  private static final int CONNECT_MILLIS = 10_000;
  private static final int READ_MILLIS = 60_000;
  private static final int MAX_JOBS = 1000;
  private static final String NO_SUCH_JOB = "E0604";

  private interface Call<T> {
    T run() throws OozieClientException;
  }

  /**
   * Oozie's own client has no timeouts, and prints stack traces while it retries. This subclass
   * fixes both.
   */
  private static final class Client extends OozieClient {
    private final String user;

    Client(String url, String user) {
      super(url);
      this.user = user;
    }

    @Override
    protected HttpURLConnection createRetryableConnection(URL url, String method)
        throws IOException {
      try {
        return Kerberos.isOn() ? connectWithKerberos(url, method) : connectAsNamedUser(url, method);
      } catch (OozieClientException e) {
        throw new IOException(e.getMessage(), e);
      } catch (UndeclaredThrowableException e) {
        throw new IOException(e.getUndeclaredThrowable().getMessage(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException(e);
      }
    }

    private HttpURLConnection connectAsNamedUser(URL url, String method)
        throws IOException, OozieClientException {
      String login = "user.name=" + URLEncoder.encode(user, StandardCharsets.UTF_8);
      URL named = URI.create(url + (url.getQuery() == null ? "?" : "&") + login).toURL();
      return withTimeouts(createConnection(named, method));
    }

    private HttpURLConnection connectWithKerberos(URL url, String method)
        throws IOException, OozieClientException, InterruptedException {
      AuthenticatedURL.Token token = new AuthenticatedURL.Token();
      KerberosAuthenticator spnego = new KerberosAuthenticator();
      spnego.setConnectionConfigurator(Client::withTimeouts);
      PrivilegedExceptionAction<Boolean> login =
          () -> {
            spnego.authenticate(url, token);
            return true;
          };
      UserGroupInformation.getCurrentUser().doAs(login);
      HttpURLConnection connection = withTimeouts(createConnection(url, method));
      AuthenticatedURL.injectToken(connection, token);
      return connection;
    }

    private static HttpURLConnection withTimeouts(HttpURLConnection connection) {
      connection.setConnectTimeout(CONNECT_MILLIS);
      connection.setReadTimeout(READ_MILLIS);
      return connection;
    }
  }

  private final String url;
  private final String user;
  private final OozieClient client;

  OozieApi(String url, String user) {
    this.url = url;
    this.user = user;
    this.client = new Client(url, user);
  }

  /** Returns the coordinators of that name that have not ended, oldest first. */
  List<CoordinatorJob> liveCoordinators(String name) {
    String filter =
        Stream.of(Job.Status.values())
            .filter(status -> status.name().matches("(PREP|RUNNING|SUSPENDED|PAUSED).*"))
            .map(status -> ";status=" + status)
            .collect(Collectors.joining("", "name=" + name, ""));
    return call("list its jobs", () -> client.getCoordJobsInfo(filter, 1, MAX_JOBS)).stream()
        .sorted(Comparator.comparing(CoordinatorJob::getStartTime).thenComparing(Job::getId))
        .toList();
  }

  /** Returns the coordinator's newest run that has started. */
  Optional<CoordinatorAction> lastRun(String id) {
    String started = "status=RUNNING;status=SUSPENDED;status=SUCCEEDED;status=FAILED;status=KILLED";
    return call("show job " + id, () -> client.getCoordJobInfo(id, started, 1, 1, "desc"))
        .getActions()
        .stream()
        .findFirst();
  }

  /** Returns a workflow job, or nothing if Oozie does not know it. */
  Optional<WorkflowJob> workflow(String id) {
    return call(
        "show job " + id,
        () -> {
          try {
            return Optional.of(client.getJobInfo(id));
          } catch (OozieClientException e) {
            if (NO_SUCH_JOB.equals(e.getErrorCode())) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  /** Has the server read and check a job, without running it. */
  void check(Map<String, String> job) {
    call("accept the job", () -> client.dryrun(properties(job)));
  }

  String submit(Map<String, String> job) {
    return call("accept the job", () -> client.run(properties(job)));
  }

  void kill(String id) {
    call(
        "stop job " + id,
        () -> {
          client.kill(id);
          return id;
        });
  }

  /** Lets a coordinator end by itself, after its last run before that time. */
  void endAt(String id, Instant end) {
    call(
        "end job " + id,
        () -> {
          client.change(id, "endtime=" + Application.time(end));
          return id;
        });
  }

  private Properties properties(Map<String, String> job) {
    Properties properties = new Properties();
    properties.putAll(job);
    properties.setProperty(OozieClient.USER_NAME, user);
    return properties;
  }

  private <T> T call(String what, Call<T> call) {
    try {
      return call.run();
    } catch (OozieClientException e) {
      if (e.getCause() instanceof IOException cause) {
        throw unreachable(
            cause instanceof UnknownHostException ? "unknown host" : cause.getMessage() + "");
      }
      throw refusal(what, String.valueOf(e.getErrorCode()), String.valueOf(e.getMessage()));
    } catch (ClassCastException | IllegalArgumentException e) {
      throw unreachable("what answers there is not Oozie");
    }
  }

  private ComblineException unreachable(String cause) {
    return ComblineException.outside(
        "Cannot reach Oozie at %s: %s.\nCheck that it runs there, and that oozie.url is like http://oozie:11000/oozie"
            .formatted(url, cause),
        null);
  }

  private ComblineException refusal(String what, String code, String message) {
    if (code.endsWith("404") || message.equals("no response message")) {
      return unreachable("what answers there is not Oozie");
    }
    String refused = "Oozie at %s refused to %s: %s\n".formatted(url, what, message);
    if (message.contains("No job-tracker")) {
      return ComblineException.user(
          refused + "Set oozie.resource_manager to YARN's address, such as rm:8032.");
    }
    if (message.toLowerCase(Locale.ROOT).contains("frequency")) {
      return ComblineException.user(refused + "Change oozie.frequency.");
    }
    return ComblineException.outside(
        refused
            + (code.endsWith("401")
                ? "It wants a login: set kerberos in the config."
                : "Check that Oozie may act as %s, and can read the storage.".formatted(user)),
        null);
  }
}
