<?xml version="1.0" encoding="UTF-8"?>
<!--
  The Python standard library's manual: a row for each module page, and its functions as a JSON list.

  SITE is the address of a copy of the documentation, without the last slash. Debian's python3.11-doc has one:

    python3 -m http.server 8000 -b 127.0.0.1 -d /usr/share/doc/python3.11/html &
    runcrawl python-docs.spring.xml -D SITE=http://127.0.0.1:8000
    runextract python-docs.spring.xml crawled-pages -o python.sqlite
-->
<beans xmlns="http://www.springframework.org/schema/beans" xmlns:p="http://www.springframework.org/schema/p">

  <bean id="crawler" class="bit.crawl.crawler.Crawler" p:maxThreads="4">
    <property name="initialUrls">
      <list><value>${SITE:http://127.0.0.1:8000}/library/index.html</value></list>
    </property>
    <!-- Chapter pages lead on to module pages, so stored pages are followed too. Other links have no rule. -->
    <property name="filterRules">
      <list>
        <bean class="bit.crawl.crawler.FilterRule" p:action="FOLLOW_STORE"
              p:pattern="\Q${SITE:http://127.0.0.1:8000}\E/library/[\w.-]+\.html"/>
      </list>
    </property>
    <property name="pageListeners">
      <list>
        <bean class="bit.crawl.pagesavers.PageStorePageSaver" p:baseDir="crawled-pages" p:taskName="python-docs"/>
      </list>
    </property>
  </bean>

  <bean id="extractor" class="bit.crawl.extractor.Extractor">
    <property name="processorRules">
      <list>
        <bean class="bit.crawl.extractor.UrlProcessorRule" p:urlPattern=".*/library/.*" p:dbName="modules">
          <property name="processor">
            <bean class="bit.crawl.extractor.processor.JhqlProcessor">
              <!-- Chapter pages name no module, and "required" leaves them out. -->
              <property name="expression"><value><![CDATA[
                {
                  "url": "context:URL",
                  "module": {"_type": "text", "value": "(//h1//code)[1]", "required": true},
                  "title": {"_type": "text", "value": "(//h1)[1]", "grep": "^([^¶]*)"},
                  "source": "text:(//p[strong[starts-with(., 'Source code')]]/a)[1]",
                  "functions": {"_type": "list", "from": "//dl[@class='py function']/dt/@id", "select": "text:."}
                }
              ]]></value></property>
            </bean>
          </property>
        </bean>
      </list>
    </property>
  </bean>
</beans>
