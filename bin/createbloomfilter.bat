@echo off
node "%~dp0createbloomfilter" %*
exit /b %errorlevel%
