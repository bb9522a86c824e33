profile: public
