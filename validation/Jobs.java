import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.util.Collector;

/**
 * A local Flink, driven by record.py through standard input:
 *
 * <pre>
 * source ID TIME:RATE...      step ID INPUT BURN_MS SELECTIVITY      sink ID INPUT
 * submit                      makes a job of the operators given since the last one
 * run SECONDS                 starts the sources, prints counters twice a second, and cancels the jobs
 * </pre>
 *
 * A record is the moment at which it was offered and 1 kB of payload. Every operator is a task, and so a thread.
 */
public final class Jobs {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final TypeInformation<Tuple2<Long, byte[]>> RECORD =
      Types.TUPLE(Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE));
  private static final Map<String, Counter> COUNTERS = new ConcurrentHashMap<>();
  private static final long SAMPLE_NS = 500_000_000L;
  private static volatile long startNs = 0;

  /** Written by one task thread, and read by the sampler. */
  private static final class Counter {
    volatile long records;
    volatile long ageNs;
    volatile long thread;

    static void count(String id, long offeredNs) {
      Counter counter = COUNTERS.get(id);
      counter.thread = Thread.currentThread().getId();
      counter.ageNs += System.nanoTime() - offeredNs;
      counter.records++;
    }
  }

  /** A replayable log: what backpressure holds back is emitted later, as fast as Flink takes it. */
  private record Log(String id, double[] times, double[] rates) implements SourceFunction<Tuple2<Long, byte[]>> {
    @Override
    public void run(SourceContext<Tuple2<Long, byte[]>> context) throws InterruptedException {
      while (startNs == 0) Thread.sleep(5);
      byte[] payload = new byte[1000];
      int step = 0;
      for (double time = 0; !Thread.interrupted(); time += 1 / rates[step]) {
        while (step + 1 < times.length && times[step + 1] <= time) step++;
        long offeredNs = startNs + (long) (time * 1e9);
        while (System.nanoTime() < offeredNs && !Thread.currentThread().isInterrupted()) {
          LockSupport.parkNanos(offeredNs - System.nanoTime());
        }
        synchronized (context.getCheckpointLock()) {
          context.collect(Tuple2.of(offeredNs, payload));
        }
        Counter.count(id, offeredNs);
      }
    }

    @Override
    public void cancel() {} // Flink interrupts the thread too.
  }

  /** Burns CPU time, not wall time, so that it takes longer when it shares a core. */
  private static final class Step implements FlatMapFunction<Tuple2<Long, byte[]>, Tuple2<Long, byte[]>> {
    private final String id;
    private final long burnNs;
    private final double selectivity;
    private double owed;

    Step(String id, double burnMs, double selectivity) {
      this.id = id;
      this.burnNs = (long) (burnMs * 1e6);
      this.selectivity = selectivity;
    }

    @Override
    public void flatMap(Tuple2<Long, byte[]> record, Collector<Tuple2<Long, byte[]>> out) {
      long until = THREADS.getCurrentThreadCpuTime() + burnNs;
      while (THREADS.getCurrentThreadCpuTime() < until) {}
      for (owed += selectivity; owed >= 1; owed--) out.collect(record);
      Counter.count(id, record.f0);
    }
  }

  private record Sink(String id) implements SinkFunction<Tuple2<Long, byte[]>> {
    @Override
    public void invoke(Tuple2<Long, byte[]> record, Context context) {
      Counter.count(id, record.f0);
    }
  }

  private final MiniCluster cluster;
  private final StreamExecutionEnvironment environment = new StreamExecutionEnvironment();
  private final Map<String, DataStream<Tuple2<Long, byte[]>>> streams = new HashMap<>();
  private final List<JobID> jobs = new ArrayList<>();

  private Jobs(MiniCluster cluster) {
    this.cluster = cluster;
    environment.setParallelism(1).disableOperatorChaining();
  }

  private void add(String[] words) {
    String id = words[1];
    COUNTERS.put(id, new Counter());
    switch (words[0]) {
      case "source" -> {
        double[] times = new double[words.length - 2];
        double[] rates = new double[words.length - 2];
        for (int i = 0; i < times.length; i++) {
          times[i] = Double.parseDouble(words[i + 2].split(":")[0]);
          rates[i] = Double.parseDouble(words[i + 2].split(":")[1]);
        }
        streams.put(id, environment.addSource(new Log(id, times, rates), id, RECORD));
      }
      case "step" -> {
        Step step = new Step(id, Double.parseDouble(words[3]), Double.parseDouble(words[4]));
        streams.put(id, streams.get(words[2]).flatMap(step, RECORD).name(id));
      }
      case "sink" -> streams.get(words[2]).addSink(new Sink(id)).name(id);
      default -> throw new IllegalArgumentException("unknown command " + words[0]);
    }
  }

  private void submit() throws Exception {
    jobs.add(cluster.submitJob(environment.getStreamGraph().getJobGraph()).get().getJobID());
  }

  private void run(double seconds) throws Exception {
    Thread.sleep(3000); // Lets the tasks deploy.
    System.out.println("started " + cluster.getRestAddress().get().getPort() + " " + jobs.get(0));
    startNs = System.nanoTime();
    for (long tick = 0; tick * SAMPLE_NS <= seconds * 1e9; tick++) {
      Thread.sleep(Math.max(0, (startNs + tick * SAMPLE_NS - System.nanoTime()) / 1_000_000));
      StringBuilder line = new StringBuilder("sample " + (System.nanoTime() - startNs));
      COUNTERS.forEach((id, counter) -> {
        long cpuNs = counter.thread == 0 ? 0 : THREADS.getThreadCpuTime(counter.thread);
        line.append(' ').append(id + ":" + counter.records + ":" + cpuNs + ":" + counter.ageNs);
      });
      System.out.println(line);
    }
    for (JobID job : jobs) cluster.cancelJob(job).get();
    for (JobID job : jobs) cluster.requestJobResult(job).get();
    jobs.clear();
    COUNTERS.clear();
    startNs = 0;
    System.out.println("done");
  }

  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    for (String key : List.of("rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host",
                              "taskmanager.host", "taskmanager.bind-host")) {
      settings.setString(key, "127.0.0.1");
    }
    settings.setString("rest.bind-port", "0");
    settings.setString("metrics.fetcher.update-interval", "500 ms");
    var shape = new MiniClusterConfiguration.Builder().setConfiguration(settings).setCommonBindAddress("127.0.0.1");
    try (MiniCluster cluster = new MiniCluster(shape.setNumTaskManagers(1).setNumSlotsPerTaskManager(4).build())) {
      cluster.start();
      Jobs driver = new Jobs(cluster);
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        String[] words = line.split(" ");
        switch (words[0]) {
          case "submit" -> driver.submit();
          case "run" -> driver.run(Double.parseDouble(words[1]));
          default -> driver.add(words);
        }
      }
    }
  }
}
