<clickhouse>
  <listen_host>127.0.0.1</listen_host>
  <tcp_port>{{.Port}}</tcp_port>
  <http_port>{{.HTTPPort}}</http_port>
  <users_config>{{html .UsersFile}}</users_config>
  <timezone>UTC</timezone>

  <!-- Engines that reach outside, such as URL and File, still need their source granted. -->
  <access_control_improvements>
    <table_engines_require_grant>false</table_engines_require_grant>
  </access_control_improvements>

  <!-- The engine shares a small machine with the rest of the stack. -->
  <max_server_memory_usage_to_ram_ratio>0.6</max_server_memory_usage_to_ram_ratio>
  <memory_worker_period_ms>1000</memory_worker_period_ms>
  <mark_cache_size>67108864</mark_cache_size>
  <index_mark_cache_size>16777216</index_mark_cache_size>
  <uncompressed_cache_size>0</uncompressed_cache_size>
  <max_thread_pool_free_size>16</max_thread_pool_free_size>
  <background_schedule_pool_size>8</background_schedule_pool_size>
  <background_common_pool_size>2</background_common_pool_size>
  <background_move_pool_size>1</background_move_pool_size>
  <background_fetches_pool_size>1</background_fetches_pool_size>
  <background_pool_size>4</background_pool_size>

  <merge_tree>
    <!-- A signal ends the engine at once, so what it acknowledged must be on disk. -->
    <fsync_after_insert>1</fsync_after_insert>
    <fsync_part_directory>1</fsync_part_directory>
    <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
    <!-- The parts that were merged must outlast the time that it takes to notice a failed write. -->
    <old_parts_lifetime>60</old_parts_lifetime>
    <!-- Broken parts are detached and history is written again, however many there are. -->
    <max_suspicious_broken_parts>1000000</max_suspicious_broken_parts>
    <max_suspicious_broken_parts_bytes>1125899906842624</max_suspicious_broken_parts_bytes>
    <!-- The defaults assume a larger background pool. -->
    <number_of_free_entries_in_pool_to_execute_mutation>2</number_of_free_entries_in_pool_to_execute_mutation>
    <number_of_free_entries_in_pool_to_lower_max_size_of_merge>2</number_of_free_entries_in_pool_to_lower_max_size_of_merge>
    <number_of_free_entries_in_pool_to_execute_optimize_entire_partition>2</number_of_free_entries_in_pool_to_execute_optimize_entire_partition>
  </merge_tree>
</clickhouse>
