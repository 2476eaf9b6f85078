<clickhouse>
  <profiles>
    <default/>
    <!-- The engine's own session takes the only place, so no client can log in with this profile. -->
    <starter>
      <max_sessions_for_user>1</max_sessions_for_user>
    </starter>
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
    <!-- The engine starts as this user, which can have no password. It gets only what start.sql needs. -->
    <default>
      <password/>
      <networks><ip>127.0.0.1</ip><ip>::1</ip></networks>
      <profile>starter</profile>
      <grants>
        <query>GRANT SYSTEM LISTEN ON *.*</query>
        <query>GRANT SELECT ON system.numbers</query>
        <query>GRANT CREATE DATABASE ON "{{.Database}}".*</query>
      </grants>
    </default>

    <!-- Neither of these is granted a source, so table functions such as file and url are refused. -->
    <app>
      <password_sha256_hex>{{.AppDigest}}</password_sha256_hex>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <grants>
        <query>GRANT SHOW, SELECT, INSERT, ALTER, CREATE, DROP, TRUNCATE, OPTIMIZE, CHECK, dictGet, SYSTEM MERGES, SYSTEM VIEWS ON *.*</query>
      </grants>
    </app>
    <analyst>
      <password_sha256_hex>{{.AnalystDigest}}</password_sha256_hex>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>analyst</profile>
      <default_database>{{.Database}}</default_database>
      <grants>
        <query>GRANT SHOW, SELECT, dictGet ON "{{.Database}}".*</query>
      </grants>
    </analyst>
  </users>
</clickhouse>
