<?xml version="1.0" encoding="UTF-8"?>
<crawl-task>
  <task-name>校园新闻</task-name>
  <base-dir>out</base-dir>
  <max-threads>2</max-threads>
  <max-depth>3</max-depth>
  <encoding>GB18030</encoding>
  <initial-urls><url>https://example.org/</url></initial-urls>
  <site-configs>
    <site-config><host>example.org</host><fetch-delay>250</fetch-delay></site-config>
  </site-configs>
  <filter-rules>
    <rule action="AVOID" negative="true">https://example\.org/.*</rule>
    <rule action="STORE">.*/\d+\.html</rule>
    <rule>.*</rule>
  </filter-rules>
  <page-extractors>
    <page-extractor>
      <url-pattern>.*/\d+\.html</url-pattern>
      <rules>
        <rule name="标题" html-cleanup="true"><![CDATA[<h1>(.+?)</h1>]]></rule>
        <rule name="body"><![CDATA[<main>(.+?)</main>]]></rule>
      </rules>
    </page-extractor>
  </page-extractors>
</crawl-task>
