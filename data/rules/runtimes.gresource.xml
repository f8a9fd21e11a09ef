<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/stallscope/rules">
    <file>runtimes.json</file>
  </gresource>
</gresources>
