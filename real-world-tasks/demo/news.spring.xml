<?xml version="1.0" encoding="UTF-8"?>
<!-- The task of `npm run demo`. Set SITE with -D or in the environment to run it against site.mjs by hand. -->
<beans xmlns="http://www.springframework.org/schema/beans" xmlns:p="http://www.springframework.org/schema/p">

  <bean id="crawler" class="bit.crawl.crawler.Crawler">
    <property name="initialUrls">
      <list><value>${SITE:http://127.0.0.1:8800}/</value></list>
    </property>
    <!-- The first rule that matches the whole URL decides. \Q...\E takes the text between literally. -->
    <property name="filterRules">
      <list>
        <bean class="bit.crawl.crawler.FilterRule" p:action="STORE"
              p:pattern="\Q${SITE:http://127.0.0.1:8800}\E/news/\d+\.html"/>
        <bean class="bit.crawl.crawler.FilterRule" p:action="FOLLOW"
              p:pattern="\Q${SITE:http://127.0.0.1:8800}\E/list/\d+\.html"/>
      </list>
    </property>
    <property name="pageListeners">
      <list>
        <bean class="bit.crawl.pagesavers.PageStorePageSaver" p:baseDir="${OUT:crawled-pages}" p:taskName="demo"/>
      </list>
    </property>
  </bean>

  <bean id="extractor" class="bit.crawl.extractor.Extractor" p:timeZone="UTC">
    <property name="processorRules">
      <list>
        <!-- dbName is the table, and each key of the expression a column. -->
        <bean class="bit.crawl.extractor.UrlProcessorRule" p:urlPattern=".*/news/\d+\.html" p:dbName="news">
          <property name="processor">
            <bean class="bit.crawl.extractor.processor.JhqlProcessor">
              <property name="expression"><value><![CDATA[
                {
                  "url": "context:URL",
                  "title": "text://h1[@id='headline']",
                  "published": {"_type": "date", "value": "//span[@class='time']", "dateFormat": "yyyy-MM-dd HH:mm"},
                  "views": {"_type": "int", "value": "//span[@class='views']", "grep": "(\\d+)"},
                  "content": "text://div[@id='text']"
                }
              ]]></value></property>
            </bean>
          </property>
        </bean>
      </list>
    </property>
  </bean>
</beans>
