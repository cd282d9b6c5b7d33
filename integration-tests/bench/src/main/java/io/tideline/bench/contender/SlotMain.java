package io.tideline.bench.contender;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A TaskManager with one slot, so that its process's CPU time is that slot's with all helpers. */
public final class SlotMain {
  private SlotMain() {}

  public static void main(String[] args) throws Exception {
    Configuration settings =
        TaskExecutorResourceUtils.adjustForLocalExecution(
            LocalCluster.processSettings(args[0], args[1]));
    new TaskManagerRunner(
            settings,
            PluginUtils.createPluginManagerFromRootFolder(settings),
            TaskManagerRunner::createTaskExecutorService)
        .start();
    Orders.follow(words -> () -> {});
  }
}
