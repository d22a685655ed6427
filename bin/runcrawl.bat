@echo off
node "%~dp0runcrawl" %*
exit /b %errorlevel%
