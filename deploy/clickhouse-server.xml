<clickhouse>
  <timezone>UTC</timezone>
  <merge_tree>
    <!-- The history stage commits its offset once an insert is acknowledged. -->
    <fsync_after_insert>1</fsync_after_insert>
    <fsync_part_directory>1</fsync_part_directory>
  </merge_tree>

  <!-- The image logs at the trace level, to ten files of a gigabyte each. -->
  <logger>
    <level>warning</level>
    <size>20M</size>
    <count>3</count>
  </logger>

  <!-- The image keeps most of these tables for ever. pricetide reads none of them. -->
  <aggregated_zookeeper_log remove="1"/>
  <asynchronous_insert_log remove="1"/>
  <asynchronous_metric_log remove="1"/>
  <azure_queue_log remove="1"/>
  <background_schedule_pool_log remove="1"/>
  <backup_log remove="1"/>
  <blob_storage_log remove="1"/>
  <crash_log remove="1"/>
  <delta_lake_metadata_log remove="1"/>
  <error_log remove="1"/>
  <filesystem_cache_log remove="1"/>
  <filesystem_read_prefetches_log remove="1"/>
  <iceberg_metadata_log remove="1"/>
  <instrumentation_trace_log remove="1"/>
  <metric_log remove="1"/>
  <opentelemetry_span_log remove="1"/>
  <part_log remove="1"/>
  <predicate_statistics_log remove="1"/>
  <processors_profile_log remove="1"/>
  <query_log remove="1"/>
  <query_metric_log remove="1"/>
  <query_thread_log remove="1"/>
  <query_views_log remove="1"/>
  <s3queue_log remove="1"/>
  <session_log remove="1"/>
  <text_log remove="1"/>
  <trace_log remove="1"/>
  <transactions_info_log remove="1"/>
  <transposed_metric_log remove="1"/>
  <zookeeper_log remove="1"/>
  <zookeeper_connection_log remove="1"/>
</clickhouse>
