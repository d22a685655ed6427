@echo off
node "%~dp0runextract" %*
exit /b %errorlevel%
