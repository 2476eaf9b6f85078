<clickhouse>
  <timezone>UTC</timezone>
  <merge_tree>
    <!-- The history stage commits its offset once an insert is acknowledged. -->
    <fsync_after_insert>1</fsync_after_insert>
    <fsync_part_directory>1</fsync_part_directory>
  </merge_tree>
</clickhouse>
