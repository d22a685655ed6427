@echo off
node "%~dp0crawlerengine" %*
exit /b %errorlevel%
