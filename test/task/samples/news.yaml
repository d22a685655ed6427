crawl:
  seeds: https://example.org/news/
  maxDepth: 2
  rules:
    - store: https://example\.org/news/\d+\.html
    - follow: https://example\.org/news/.*
  savers:
    - pages: 存档
extract:
  rules:
    - table: news
      fields:
        标题: text://h1
        url: context:URL
  sinks: news.sqlite
