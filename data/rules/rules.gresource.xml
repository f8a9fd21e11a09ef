<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/stallscope/rules">
    <file>providers.xml</file>
    <file>resources.json</file>
    <file>stalls.json</file>
    <file>threads.json</file>
  </gresource>
</gresources>
