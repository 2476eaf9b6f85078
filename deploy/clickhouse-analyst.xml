<clickhouse>
  <profiles>
    <analyst>
      <!-- 2 lets clients such as Grafana change settings, within the constraints. -->
      <readonly>2</readonly>
      <max_execution_time>300</max_execution_time>
      <max_memory_usage>4294967296</max_memory_usage>
      <max_memory_usage_for_user>4294967296</max_memory_usage_for_user>
      <max_concurrent_queries_for_user>32</max_concurrent_queries_for_user>
      <constraints>
        <max_execution_time><min>0.001</min><max>3600</max></max_execution_time>
        <max_memory_usage><min>1</min><max>4294967296</max></max_memory_usage>
        <max_concurrent_queries_for_user><readonly/></max_concurrent_queries_for_user>
        <max_memory_usage_for_user><readonly/></max_memory_usage_for_user>
        <!-- These name files, and this build would open any path. -->
        <format_schema><readonly/></format_schema>
        <format_schema_source><readonly/></format_schema_source>
        <format_template_resultset><readonly/></format_template_resultset>
        <format_template_row><readonly/></format_template_row>
        <output_format_schema><readonly/></output_format_schema>
        <input_format_record_errors_file_path><readonly/></input_format_record_errors_file_path>
      </constraints>
    </analyst>
  </profiles>

  <users>
    <analyst>
      <password from_env="ANALYST_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>analyst</profile>
      <default_database>pricetide</default_database>
      <grants>
        <query>GRANT SHOW, SELECT, dictGet ON "pricetide".*</query>
      </grants>
    </analyst>
  </users>
</clickhouse>
