<launch>
  <node name="piper_ik">
    <param name="ik_parameters" value="config/ik.json"/>
    <param name="rate_hz" value="100"/>
  </node>
</launch>
