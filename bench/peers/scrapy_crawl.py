"""Stores the pages whose URLs match a pattern: their bodies in pages.bin, their URLs in urls.txt.

python scrapy_crawl.py SEED PATTERN CONCURRENCY
"""

import sys

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

seed, pattern, concurrency = sys.argv[1:]
links = LinkExtractor(allow=f"^{pattern}$")


class Site(Spider):
    name = "site"
    start_urls = [seed]

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        bodies.write(response.body)
        print(response.url.partition("#")[0], file=urls)
        for link in links.extract_links(response):
            yield Request(link.url)


with open("pages.bin", "wb") as bodies, open("urls.txt", "w") as urls:
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": int(concurrency),
            "CONCURRENT_REQUESTS_PER_DOMAIN": int(concurrency),
            "LOG_LEVEL": "ERROR",
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Site)
    process.start()
